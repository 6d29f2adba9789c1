/** Shorter forms of common patterns, in operations that programs lack. */
import {
  constant,
  isMask,
  make,
  shift,
  topBit,
  vectorsOf,
  type LaneBits,
  type SimdUnit,
  type Vector,
} from "./vector.ts";

/** Gives a vector of the same lanes, or nothing where it does not apply. */
type Shortcut = (
  vector: Vector,
  usersOf: (vector: Vector) => readonly Vector[],
) => Vector | undefined;

const MANTISSA_BITS = 23;
const INFINITY = 0x7f800000;
const HALF_BITS = 16;
const HALF = 2 ** HALF_BITS;

/** The first operand and the constant second one, if the vector is such an operation. */
function withConstant(op: Vector["op"], vector: Vector | undefined): [Vector, number] | [] {
  if (vector?.op !== op || vector.pairBits) return [];
  const [first, second] = vector.args as [Vector, Vector];
  return second.op === "constant" && !second.table ? [first, second.value!] : [];
}

function isFloat({ op }: Vector): boolean {
  return ["fadd", "fmul", "fdiv", "fromHalf"].includes(op);
}

function half(op: "lowHalf" | "highHalf", vector: Vector): Vector {
  return { op, bits: (vector.bits / 2) as LaneBits, args: [vector] };
}

const signedLeast: Shortcut = (vector) => {
  const [least, after] = withConstant("xor", vector);
  const [flipped, limit] = withConstant("min", least);
  const [value, before] = withConstant("xor", flipped);
  const top = topBit(vector.bits);
  return before === top && after === top
    ? make("minSigned", value!, (limit! ^ top) >>> 0)
    : undefined;
};

const joinedAbove: Shortcut = (vector) => {
  const [wide, count] = withConstant("shl", vector);
  if (wide?.op !== "widen" || count !== wide.bits / 2) return undefined;
  const [narrow] = wide.args as [Vector];
  return { op: "join", bits: wide.bits, args: [constant(narrow.bits, 0), narrow] };
};

/**
 * Rounding by a sum adds `max(field, least) * factor + rest`, and then masks the sum. In halves of a
 * word, the maximum brings in the top of `rest`, and the mask takes off what is left of it.
 */
const roundedInHalves: Shortcut = (vector, usersOf) => {
  const [sum, mask] = withConstant("and", vector);
  if (sum?.op !== "fadd" || mask !== 2 ** MANTISSA_BITS - 1 || usersOf(sum).length > 1)
    return undefined;
  const [value, addend] = sum.args as [Vector, Vector];
  const [product, rest] = withConstant("add", addend);
  const [binade, factor] = withConstant("mul", product);
  const [field, least] = withConstant("max", binade);
  const [source, count] = withConstant("shr", field);
  if (source !== value || count !== MANTISSA_BITS) return undefined;
  const steps = factor! - 2 ** MANTISSA_BITS;
  const [bias, raised] = [least! * steps, (MANTISSA_BITS - Math.log2(steps)) * 2 ** MANTISSA_BITS];
  // The bias must be even for ties, and the steps of every field must fit a half.
  if (steps < 2 || 257 * steps >= HALF || rest !== raised - bias) return undefined;
  const tagged = make("maxHalves", field!, raised / steps + least!);
  const biased = { ...make("fadd", value, make("mul", tagged, factor!)), name: sum.name };
  return make("reduceHalves", biased, (HALF - 1) * HALF + bias);
};

/** A comparison of floats may raise a flag, so this is for programs that own the float state anyway. */
const unordered: Shortcut = (vector, usersOf) => {
  const [magnitude, limit] = withConstant("greaterSigned", vector);
  const [value, mask] = withConstant("and", magnitude);
  if (limit !== INFINITY || mask !== topBit(32) - 1 || usersOf(magnitude!).length > 1)
    return undefined;
  const reached = new Set([value!]);
  for (const each of reached) for (const user of usersOf(each)) reached.add(user);
  return [...reached].some(isFloat) ? make("unordered", value!) : undefined;
};

const chosen: Shortcut = ({ op, bits, args: [ifClear, flipped] }) => {
  const [mask, bit] = op === "maxSigned" ? withConstant("xor", flipped) : [];
  return mask && isMask(mask) && bit === topBit(bits)
    ? make("select", mask, bit - 1, ifClear!)
    : undefined;
};

/** SSE would have to copy a mask that has other uses before flipping it. */
const chosenByShared: Shortcut = (vector, usersOf) => {
  const choice = chosen(vector, usersOf);
  return choice && usersOf(choice.args[0]!).length > 1 ? choice : undefined;
};

const halved: Shortcut = ({ op, bits, args: [wide] }, usersOf) => {
  if (op !== "narrow" && op !== "lowHalf") return undefined;
  const [masked, mask] = withConstant("and", wide);
  if (masked && (mask! + 1) % 2 ** bits === 0) return half("lowHalf", masked);
  if (masked && usersOf(wide!).length === 1)
    return make("and", half("lowHalf", masked), mask! % 2 ** bits);
  const [shifted, count] = withConstant("shr", wide);
  if (shifted && count === bits) return half("highHalf", shifted);
  return shifted && count! > bits && bits > 8
    ? shift("shr", half("highHalf", shifted), count! - bits)
    : undefined;
};

/** Where only its top bit is read, a saturating narrow need not saturate. */
const signsHalved: Shortcut = (vector, usersOf) => {
  const readsSign = (user: Vector): boolean =>
    withConstant("and", user)[1] === topBit(user.bits) ||
    (user.op === "greaterSigned" && user.args[0]!.op === "constant" && user.args[0]!.value === 0) ||
    givesSign(user);
  const givesSign = (each: Vector): boolean =>
    each.op === "narrowSigned" && usersOf(each).every(readsSign);
  return givesSign(vector) && !isMask(vector) ? half("highHalf", vector.args[0]!) : undefined;
};

const SHORTCUTS: Record<SimdUnit, readonly Shortcut[]> = {
  wasm: [signedLeast],
  sse: [signedLeast, joinedAbove, roundedInHalves, unordered, chosenByShared],
  avx2: [signedLeast, joinedAbove, roundedInHalves, unordered],
  neon: [signedLeast, joinedAbove, chosen, halved, signsHalved],
};

/** The same results from the same inputs. */
export function withShortcuts(results: readonly Vector[], unit: SimdUnit): Vector[] {
  const vectors = vectorsOf(results);
  // A stand-in for the store of a result, which reads every bit.
  const users = new Map(results.map((result) => [result, [make("or", result, result)]]));
  for (const user of vectors)
    for (const arg of user.args) users.set(arg, [...(users.get(arg) ?? []), user]);
  const rebuilt = new Map<Vector, Vector>();
  for (const old of vectors) {
    const args = old.args.map((arg) => rebuilt.get(arg)!);
    const vector = args.every((arg, at) => arg === old.args[at]) ? old : { ...old, args };
    users.set(vector, users.get(old)!);
    const shorter = SHORTCUTS[unit].reduce<Vector | undefined>(
      (found, shortcut) => found ?? shortcut(vector, (each) => users.get(each) ?? []),
      undefined,
    );
    const best = shorter ? { ...shorter, name: old.name } : vector;
    users.set(best, users.get(old)!);
    rebuilt.set(old, best);
  }
  return results.map((result) => rebuilt.get(result)!);
}
