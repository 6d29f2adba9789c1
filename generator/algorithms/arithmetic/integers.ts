/** Arithmetic on integers: the exact result, and then the rule for overflow. */
import { flag, natural, type Flag, type Natural } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import type { Policy } from "../../model/conversion.ts";
import { BINARY32, integerRange, ones, type IntegerFormat } from "../../model/format.ts";
import type { OperationOn } from "../../model/type.ts";
import { encodeNan } from "../nan.ts";
import { encodeOffset, encodeWhole, offsetOf } from "../to-integer.ts";
import { unpackInteger, type Source } from "../unpack.ts";
import { product } from "./multiply.ts";
import { signOfBoth, unpackAs } from "./outcome.ts";

/** The integer `origin + offset`. */
interface Counted {
  readonly origin: bigint;
  readonly offset: Natural;
}

function counted(name: string, format: IntegerFormat, code: Natural): Counted {
  const offset = code.graph.scoped(name, () => offsetOf(format, code));
  return { origin: integerRange(format).min, offset };
}

function negated({ origin, offset }: Counted): Counted {
  return { origin: -origin - offset.hi, offset: offset.below(offset.hi) };
}

function clampedSum(format: IntegerFormat, a: Counted, b: Counted): Natural {
  const origin = a.origin + b.origin;
  const { graph } = a.offset;
  graph.step(
    origin === 0n ? undefined : `The total counts up from ${origin}, so it is never negative.`,
  );
  return encodeOffset(a.offset.plus(b.offset).named("total"), origin, format, true);
}

function signsDiffer(a: Source, b: Source): Flag {
  return signOfBoth(a, b)(0).differs(0).named("isNegative");
}

function divide(format: IntegerFormat, a: Source, b: Source, { overflow, nan }: Policy): Natural {
  const { graph } = a.position;
  graph.step("Dividing the magnitudes truncates toward zero. A divisor of 0 gives an infinity.");
  const whole = a.position.over(b.position.max(1)).named("quotient");
  const isHuge = b.isZero.named("isInfinite");
  const code = encodeWhole({ whole, isHuge }, signsDiffer(a, b), format, overflow).named("code");
  const forNan = encodeNan(natural(graph, 0), BINARY32, format, nan);
  return a.isZero.and(isHuge).named("isInvalid").select(forNan, code);
}

/** The low bits of a sum or a product depend only on those of its operands, whatever their signs. */
function wrapped(
  operation: Exclude<OperationOn<"arithmetic">, "div">,
  { bits }: IntegerFormat,
  [a, b, c]: readonly [Natural, Natural, Natural],
): Natural {
  if (operation === "add") return a.plus(b).low(bits);
  if (operation === "sub")
    return a
      .plus(1n << BigInt(WORD_BITS))
      .minus(b)
      .low(bits);
  return (operation === "mul" ? a.times(b) : a.times(b).named("product").plus(c)).low(bits);
}

/** Only `fma` reads a third operand. */
export function integerArithmetic(
  operation: OperationOn<"arithmetic">,
  format: IntegerFormat,
  policy: Policy,
  operands: readonly Natural[],
): Natural {
  const [a, b, c] = operands as [Natural, Natural, Natural];
  if (policy.overflow === "wrap" && operation !== "div")
    return wrapped(operation, format, [a, b, c]);
  if (operation === "add" || operation === "sub") {
    const [x, y] = [counted("a", format, a), counted("b", format, b)];
    return clampedSum(format, x, operation === "sub" ? negated(y) : y);
  }

  const [x, y] = [unpackAs("a", format, a), unpackAs("b", format, b)];
  if (operation === "div") return divide(format, x, y, policy);
  const whole = product(x.position, y.position).named("product");
  const isNegative = signsDiffer(x, y);
  if (operation === "mul") {
    return encodeWhole(
      { whole, isHuge: flag(a.graph, false) },
      isNegative,
      format,
      policy.overflow,
    );
  }

  a.graph.step(`From ${ones(format.bits)} up, a product takes every sum to an end of the range.`);
  const size = whole.min(ones(format.bits)).named("capped");
  const reach = format.signed ? size.hi : 0n;
  const offset = format.signed ? isNegative.select(size.below(reach), size.plus(reach)) : size;
  return clampedSum(
    format,
    { origin: -reach, offset: offset.named("productOffset") },
    counted("c", format, c),
  );
}

/** The negation, or else the absolute value. */
export function integerWithSign(
  format: IntegerFormat,
  code: Natural,
  isNegation: boolean,
  { overflow }: Policy,
): Natural {
  if (isNegation && overflow === "wrap") return code.negated(format.bits);
  const { position, isNegative } = unpackInteger(format, code);
  const never = flag(code.graph, false);
  const sign = isNegation ? isNegative.not() : never;
  return encodeWhole({ whole: position, isHuge: never }, sign, format, overflow);
}
