/** Arithmetic in any format, with integers alone and one rounding. */
import { Graph } from "../ir/graph.ts";
import { input, natural, type Natural } from "../ir/natural.ts";
import { finish, type Program } from "../ir/program.ts";
import { isStochastic, type Policy } from "../model/conversion.ts";
import { codeBits, ones, type FloatFormat, type Format } from "../model/format.ts";
import type { OperationOn } from "../model/type.ts";
import { add, negated } from "./arithmetic/add.ts";
import { divide } from "./arithmetic/divide.ts";
import { multiplyAdd } from "./arithmetic/fma.ts";
import { integerArithmetic } from "./arithmetic/integers.ts";
import { multiply } from "./arithmetic/multiply.ts";
import { unpackAs, type Outcome } from "./arithmetic/outcome.ts";
import { encode } from "./convert.ts";
import { encodeNan } from "./nan.ts";
import { isNan, type Source } from "./unpack.ts";

/** Those of two operands. */
export const OPERATIONS = ["add", "sub", "mul", "div"] as const;
export type ArithmeticOperation = OperationOn<"arithmetic">;

const OPERAND_NAMES = ["a", "b", "c"];

/** The leading bits of a result that decide its rounding, a sticky one included. */
export function decidingBits(to: FloatFormat, policy: Policy): number {
  return to.mantissaBits + 2 + (isStochastic(policy) ? policy.randomBits : 1);
}

function operate(
  operation: ArithmeticOperation,
  operands: readonly Source[],
  width: number,
  policy: Policy,
): Outcome {
  const [a, b, c] = operands as [Source, Source, Source];
  if (operation === "mul") return multiply(a, b, width);
  if (operation === "div") return divide(a, b, width);
  if (operation === "fma") return multiplyAdd(a, b, c, width, policy);
  const addend = { ...b, name: "b" };
  return add({ ...a, name: "a" }, operation === "sub" ? negated(addend) : addend, width, policy);
}

/** An invalid operation follows the `nan` rule as a positive NaN with an empty payload would. */
function nanResult(operands: readonly Natural[], format: FloatFormat, policy: Policy): Natural {
  const { graph } = operands[0]!;
  const culprit = operands
    .reduceRight((later, code) => isNan(format, code).select(code, later), natural(graph, 0))
    .named("culprit");
  return graph.scoped("culprit", () => encodeNan(culprit, format, format, policy.nan));
}

/** Takes the codes `a`, `b` and for `fma` also `c`; then `random`, if the rounding is stochastic. */
export function arithmeticProgram(
  operation: ArithmeticOperation,
  format: Format,
  policy: Policy,
): Program {
  const graph = new Graph();
  const names = OPERAND_NAMES.slice(0, operation === "fma" ? 3 : 2);
  const operands = names.map((name) => input(graph, name));
  const random = isStochastic(policy) ? input(graph, "random") : natural(graph, 0);
  const code =
    format.kind === "integer"
      ? integerArithmetic(operation, format, policy, operands)
      : floatArithmetic(operation, format, policy, operands, random);
  return finish(graph, code.words(1));
}

export function arithmeticOn(
  operation: (typeof OPERATIONS)[number],
  format: FloatFormat,
  policy: Policy,
  a: Natural,
  b: Natural,
  random: Natural,
): Natural {
  return floatArithmetic(operation, format, policy, [a, b], random);
}

function floatArithmetic(
  operation: ArithmeticOperation,
  format: FloatFormat,
  policy: Policy,
  operands: readonly Natural[],
  random: Natural,
): Natural {
  const sources = operands.map((code, at) => unpackAs(OPERAND_NAMES[at]!, format, code));
  const { result, isInvalid } = operate(operation, sources, decidingBits(format, policy), policy);
  const number = encode(result, format, { policy, random, strategy: "integer" });
  const isOperandNan = operands.map((code) => isNan(format, code)).reduce((a, b) => a.or(b));
  const isResultNan = isOperandNan.or(isInvalid.named("isInvalid")).named("isNan");
  const code = isResultNan.select(nanResult(operands, format, policy), number);
  return code.atMost(ones(codeBits(format)));
}
