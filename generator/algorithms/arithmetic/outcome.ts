/** What the operations share: reading operands under their names, and an outcome before rounding. */
import type { Flag, Natural } from "../../ir/natural.ts";
import type { Format } from "../../model/format.ts";
import { normalised, partsOf, resultOf, type Parts, type Result } from "../result.ts";
import { unpack, type Source } from "../unpack.ts";

export interface Outcome {
  readonly result: Result;
  readonly isInvalid: Flag;
}

export function unpackAs(name: string, format: Format, code: Natural): Source {
  return code.graph.scoped(name, () => unpack(format, code));
}

export function partsAs(
  name: string,
  source: Pick<Source, "grid" | "position">,
  normal = false,
): Parts {
  return source.position.graph.scoped(name, () =>
    normal ? normalised(partsOf(source)) : partsOf(source),
  );
}

export type Sign = Source["signAt"];

export function signedResult(parts: Parts, signAt: Sign, isInfinite: Flag): Result {
  return { ...resultOf(parts, signAt(0).differs(0).named("isNegative"), isInfinite), signAt };
}

/** The sign of a product or a quotient. */
export function signOfBoth(a: Source, b: Source): Sign {
  return (bit) => a.signAt(bit).xor(b.signAt(bit));
}
