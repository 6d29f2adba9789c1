/** What the steps of a block's algorithm share. */
import { natural, type Flag, type Natural, type Operand } from "../../ir/natural.ts";
import type { Block } from "../../model/block.ts";
import { defaultCast, type Cast } from "../../model/conversion.ts";
import { BINARY32, hasNegativeZero, signMask, type Format } from "../../model/format.ts";
import { convertBy, type Method } from "../callees.ts";

/** A default conversion within a larger program. */
export function cast(
  name: string,
  code: Natural,
  from: Format,
  to: Format,
  method: Method,
): Natural {
  const { graph } = code;
  return graph
    .scoped(name, () => convertBy(method, defaultCast(from, to), code, natural(graph, 0)))
    .named(name);
}

/** A choice whose first side only a rare block takes. */
export function rarely(method: Method, isRare: Flag, rare: Operand, usual: Natural): Natural {
  method.defers?.(isRare);
  return method.defers ? usual : isRare.select(rare, usual);
}

/** From a scaled f32 to an element. A block that cannot be stored is scaled by NaN, and gives 0. */
export function elementCast(block: Block): Cast {
  const { element, fractionBits, rounding, randomBits, outside } = block;
  return {
    // Reading the same bits with a lower bias multiplies exactly.
    from: { ...BINARY32, bias: BINARY32.bias - fractionBits },
    to: element,
    rounding,
    randomBits,
    outside,
    overflow: "saturate",
    nan: { positive: 0n, negative: 0n },
  };
}

export function withoutNegativeZero({ element, negativeZero }: Block, code: Natural): Natural {
  if (negativeZero || element.kind !== "float" || !hasNegativeZero(element)) return code;
  const fields = code.and(signMask(element) * 2n - (1n << BigInt(element.paddingBits)));
  return fields.equals(signMask(element)).select(0, code);
}
