/** The program of each operation of a number type. */
import { Graph } from "../ir/graph.ts";
import { Flag, flag, input, natural, type Natural } from "../ir/natural.ts";
import { finish, type Program } from "../ir/program.ts";
import { signMask, type FloatFormat, type Format } from "../model/format.ts";
import {
  isIn,
  OPERATIONS,
  type NumberType,
  type OperationOn,
  type TypeOperation,
} from "../model/type.ts";
import { arithmeticProgram } from "./arithmetic.ts";
import { integerWithSign } from "./arithmetic/integers.ts";
import * as inspect from "./inspect.ts";
import { extreme, holds, neighbour } from "./order.ts";
import { isNan, signAt, unpack } from "./unpack.ts";

type Rule<On> = (format: On, a: Natural, b: Natural, type: NumberType) => Natural | Flag;

const ON_ANY: Record<OperationOn<"any">, Rule<Format>> = {
  is_zero: inspect.isZero,
  sign_field: (format, code) => signAt(format, code, 0),
  next_up: (format, code) => neighbour(format, code, false),
  next_down: (format, code) => neighbour(format, code, true),
  equal: (format, a, b) => holds(format, a, b, (x, y) => x.equals(y)),
  less: (format, a, b) => holds(format, a, b, (x, y) => x.isUnder(y)),
  less_equal: (format, a, b) => holds(format, a, b, (x, y) => x.exceeds(y).not()),
  greater: (format, a, b) => holds(format, a, b, (x, y) => x.exceeds(y)),
  greater_equal: (format, a, b) => holds(format, a, b, (x, y) => x.reaches(y)),
  min: (format, a, b, { nan }) => extreme(format, a, b, (x, y) => x.isUnder(y), nan),
  max: (format, a, b, { nan }) => extreme(format, a, b, (x, y) => x.exceeds(y), nan),
  neg(format, code, _, type) {
    if (format.kind === "integer") return integerWithSign(format, code, true, type);
    const sign = { bits: code.xor(signMask(format)), isNegative: flag(code.graph, true) };
    return inspect.withSign(format, code, sign, type.outside);
  },
  abs(format, code, _, type) {
    if (format.kind === "integer") return integerWithSign(format, code, false, type);
    const sign = { bits: natural(code.graph, 0), isNegative: flag(code.graph, false) };
    return inspect.withSign(format, code, sign, type.outside);
  },
};

const ON_FLOATS: Record<OperationOn<"float">, Rule<FloatFormat>> = {
  is_nan: isNan,
  is_infinite: (format, code) => unpack(format, code).isInfinite,
  is_finite: inspect.isFinite,
  is_normal: inspect.isNormal,
  is_subnormal: inspect.isSubnormal,
  exponent_field: inspect.exponentField,
  mantissa_field: inspect.mantissaField,
  copy_sign: (format, a, b, { outside }) =>
    inspect.withSign(format, a, { bits: b, isNegative: flag(a.graph, false) }, outside),
};

/** Takes `code`, or `a`, `b` and perhaps `c`. Padding and bits above a code's width are ignored. */
export function operationProgram(type: NumberType, operation: TypeOperation): Program {
  const { format } = type;
  const build = <On>(rule: Rule<On>, on: On): Program => {
    const graph = new Graph();
    const isUnary = OPERATIONS[operation].operands === 1;
    const a = input(graph, isUnary ? "code" : "a");
    const result = rule(on, a, isUnary ? a : input(graph, "b"), type);
    return finish(graph, result instanceof Flag ? [result.node] : result.words(1));
  };
  if (isIn("any", operation)) return build(ON_ANY[operation], format);
  if (isIn("arithmetic", operation)) return arithmeticProgram(operation, format, type);
  if (format.kind === "integer") throw new RangeError(`${format.name} has no ${operation}`);
  return build(ON_FLOATS[operation], format);
}
