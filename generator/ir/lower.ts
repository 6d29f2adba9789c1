/** Rewrites what SIMD units lack: a leading-zero count and, in some, per-lane shifts. */
import { Graph } from "./graph.ts";
import { Natural } from "./natural.ts";
import { isConstant, WORD_BITS, type Node, type Operation } from "./node.ts";
import { finish, reachable, type Program } from "./program.ts";
import { SIMD_UNITS, type SimdUnit } from "./simd/vector.ts";

const HALF_WORD = WORD_BITS / 2;
const FLOAT_MANTISSA_BITS = 23;
const FLOAT_BIAS = 127;
const FLOAT_SIGN = 1n << 31n;
/** 2^23 as an f32: the float whose mantissa field counts whole numbers. */
const FLOAT_INTEGERS = BigInt(FLOAT_BIAS + FLOAT_MANTISSA_BITS) << BigInt(FLOAT_MANTISSA_BITS);

/** For exponents up to 22. */
function powerOfTwo(exponent: Natural): Natural {
  const asFloat = exponent.plus(FLOAT_BIAS).shl(FLOAT_MANTISSA_BITS);
  return asFloat
    .floatPlus(FLOAT_INTEGERS)
    .low(FLOAT_MANTISSA_BITS)
    .atMost(1n << exponent.hi);
}

function shift(op: "shl" | "shr", value: Natural, count: Natural): Natural {
  const by = (x: Natural, bits: number): Natural => x[op](bits).low(WORD_BITS);
  const least = Number(count.lo);
  if (least > 0) return shift(op, by(value, least), count.minus(least));
  if (count.hi === 1n) return count.equals(0).select(value, by(value, 1));
  if (count.hi > HALF_WORD) {
    const coarse = count.reaches(HALF_WORD).select(by(value, HALF_WORD), value);
    return shift(op, coarse, count.and(HALF_WORD - 1));
  }
  if (op === "shl") return value.times(powerOfTwo(count));

  // A right shift is a left shift by the rest of a half word, taken a half at a time.
  const factor = powerOfTwo(count.below(HALF_WORD));
  const upper = value.shr(HALF_WORD).times(factor);
  return upper.or(value.low(HALF_WORD).times(factor).shr(HALF_WORD));
}

/** Reads the count from the exponent of the value as a float. */
function leadingZeros(value: Natural): Natural {
  const isWide = value.reaches(1n << BigInt(FLOAT_MANTISSA_BITS));
  const exact = isWide.select(value.shr(HALF_WORD), value).low(FLOAT_MANTISSA_BITS);
  const asFloat = exact.or(FLOAT_INTEGERS).floatPlus(FLOAT_SIGN | FLOAT_INTEGERS);
  const exponent = asFloat.atMost(FLOAT_INTEGERS).shr(FLOAT_MANTISSA_BITS);
  const topExponent = FLOAT_BIAS + WORD_BITS - 1;
  const top = isWide.select(topExponent - HALF_WORD, topExponent);
  return top.minus(exponent).min(WORD_BITS);
}

function lowerNode(graph: Graph, op: Operation, args: Node[], unit: SimdUnit): Node {
  const [value, count] = args.map((arg) => new Natural(graph, [arg]));
  if (op === "clz") return leadingZeros(value!).limbs[0]!;
  const isVariableShift = (op === "shl" || op === "shr") && !isConstant(args[1]!);
  return isVariableShift && !SIMD_UNITS[unit].shiftsEachLane
    ? shift(op, value!, count!).limbs[0]!
    : graph.make(op, ...args);
}

export function lowerForSimd(program: Program, unit: SimdUnit = "wasm"): Program {
  const graph = new Graph();
  const lowered = new Map(program.inputs.map((node) => [node, graph.input(node.text!, node.hi)]));
  for (const node of reachable(program.results)) {
    if (node.op === "input") continue;
    const args = node.args.map((arg) => lowered.get(arg)!);
    const copy =
      node.op === "const"
        ? node.isFlag
          ? graph.flag(node.lo === 1)
          : graph.constant(node.lo, node.isCode)
        : node.source
          ? graph.load(node.source.buffer, args[0]!)
          : lowerNode(graph, node.op as Operation, args, unit);
    if (node.label) graph.name(copy, node.label.name);
    lowered.set(node, graph.assume(copy, node.lo, node.hi));
  }
  return finish(
    graph,
    program.results.map((node) => lowered.get(node)!),
  );
}
