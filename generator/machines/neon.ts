/** NEON on AArch64. Every register is a `uint32x4_t`, and is seen as other lanes where an operation needs them. */
import { isMask, topBit } from "../ir/simd/vector.ts";
import { refer } from "../link/reference.ts";
import type { InstructionSet, Operands, Spelling } from "./instruction-set.ts";
import { call, floatOperations, helperOf, inCpp } from "./intrinsics.ts";

/** FPCR's numbers for the roundings, in the order of the lane layer's. */
const ROUNDING_MODES = [0, 2, 1, 3];

function from(type: string, lanes: string): string {
  return type === "u32" ? lanes : call(refer(`from_${type}`), lanes);
}

function as(type: string, register: string): string {
  if (type === "u32") return register;
  const undone = `${refer(`from_${type}`)}(`;
  return register.startsWith(undone)
    ? register.slice(undone.length, -1)
    : call(refer(`as_${type}`), register);
}

function on(stem: string, type: string, registers: readonly string[], result = type): string {
  return from(result, call(`v${stem}q_${type}`, ...registers.map((each) => as(type, each))));
}

const onLanes =
  (stem: string, sign = "u", resultSign = sign): Spelling =>
  ({ arg, pairBits }) =>
    on(stem, sign + pairBits, [arg(0), arg(1)], resultSign + pairBits);
const onBits =
  (stem: string): Spelling =>
  ({ arg, args }) =>
    on(
      stem,
      "u32",
      args.map((_, at) => arg(at)),
    );

function shift({ op, arg, args, bits }: Operands): string {
  const type = `u${Math.max(bits, 16)}`;
  const { value } = args[1]!;
  if (value !== undefined) return from(type, call(`v${op}q_n_${type}`, as(type, arg(0)), value));
  const count = as("s32", arg(1));
  return call("vshlq_u32", arg(0), op === "shl" ? count : call("vnegq_s32", count));
}

function zip({ index, bits }: Operands, low: string, high: string): string {
  return on(`zip${1 + (index % 2)}`, `u${bits / 2}`, [low, high]);
}

const lowHalves: Spelling = ({ pair, bits }) => on("uzp1", `u${bits}`, pair());

const hidden = (register: string): string => call(helperOf("neon", "hidden"), register);

/** GCC clears a top bit with an instruction that overwrites its operand, and so must copy that first. */
function and({ arg, args, bits }: Operands): string {
  const clearsTop = bits > 8 && args[1]!.op === "constant" && args[1]!.value === topBit(bits) - 1;
  return on("and", "u32", [arg(0), clearsTop ? hidden(arg(1)) : arg(1)]);
}

export const NEON: InstructionSet = {
  ...inCpp("neon", "uint32x4_t"),
  operations: {
    ...floatOperations("neon"),
    add: onLanes("add"),
    sub: onLanes("sub"),
    // GCC would turn a constant factor into a longer chain of shifts.
    mul: (operands) =>
      operands.pairBits === 32
        ? on("mul", "u32", [operands.arg(0), hidden(operands.arg(1))])
        : onLanes("mul")(operands),
    min: onLanes("min"),
    max: onLanes("max"),
    minSigned: onLanes("min", "s"),
    maxSigned: onLanes("max", "s"),
    equal: onLanes("ceq"),
    greaterSigned: onLanes("cgt", "s", "u"),
    and,
    or: onBits("orr"),
    xor: onBits("eor"),
    andNot: onBits("bic"),
    shl: shift,
    shr: shift,
    select: onBits("bsl"),
    itof: ({ arg }) => call("vreinterpretq_u32_f32", call("vcvtq_f32_s32", as("s32", arg(0)))),
    narrow: lowHalves,
    lowHalf: lowHalves,
    highHalf: ({ pair, bits }) => on("uzp2", `u${bits}`, pair()),
    narrowSigned: (operands) =>
      isMask(operands.args[0]!)
        ? lowHalves(operands)
        : call(helperOf("neon", `saturate${operands.bits}`), ...operands.pair()),
    widen: (operands) => zip(operands, operands.arg(0), "vdupq_n_u32(0)"),
    widenSigned: (operands) => zip(operands, operands.arg(0), operands.arg(0)),
    join: (operands) => zip(operands, operands.arg(0), operands.arg(1)),
    lookup: ({ arg, table, registers }) =>
      on("qtbl1", "u8", [registers.constant("table", 8, table!), arg(0)]),
    shuffle: ({ arg, table, registers }) =>
      on("qtbl1", "u8", [arg(0), registers.constant("order", 8, table!)]),
    toHalf({ pair, value, registers }) {
      registers.roundingMode = ROUNDING_MODES[value!]!;
      return call(helperOf("neon", "to_halves"), ...pair());
    },
    fromHalf: ({ arg, index }) => call(`${helperOf("neon", "from_halves")}<${index % 2}>`, arg(0)),
  },

  exchange: (distance, words) =>
    distance === 1 ? call("vrev64q_u32", words) : call("vextq_u32", words, words, 2),
  deal: (parity, first, second) => on(`uzp${1 + parity}`, "u32", [first, second]),
  interleave: (low, high) => [on("zip1", "u32", [low, high]), on("zip2", "u32", [low, high])],
};
