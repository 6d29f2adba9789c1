/** AVX2 and F16C, as intrinsics and the few helpers of templates/cuda/library/avx2.hbs. */
import { refer } from "../link/reference.ts";
import { snakeVariable } from "../model/names.ts";
import { isOneRun, type Address, type InstructionSet, type Operands } from "./instruction-set.ts";

const HALF_ROUNDINGS = ["NEAREST_INT", "NEG_INF", "POS_INF", "ZERO"];
const LANE_TYPES = { 8: "unsigned char", 16: "unsigned short", 32: "unsigned" };
/** Takes an index above 15 to one with its top bit set, which a shuffle answers with zero. */
const BEYOND_TABLE = 0x70;

type Spelling = (operands: Operands) => string;

function call(callee: string, ...args: (string | number)[]): string {
  return `${callee}(${args.join(", ")})`;
}

function literal(value: number): string {
  return value < 10 ? String(value) : `0x${value.toString(16)}`;
}

function spell(name: string): string {
  return snakeVariable(name).replace(".", "_");
}

function address({ pointer, offset }: Address): string {
  return offset === 0
    ? spell(pointer)
    : `${spell(pointer)} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}`;
}

const onLanes =
  (stem: string): Spelling =>
  ({ arg, pairBits }) =>
    call(`_mm256_${stem}${pairBits}`, arg(0), arg(1));
const onBits =
  (stem: string): Spelling =>
  ({ arg }) =>
    call(`_mm256_${stem}_si256`, arg(0), arg(1));
const byHelper =
  (name: string): Spelling =>
  ({ arg, args }) =>
    call(refer(name), ...args.map((_, at) => arg(at)));

const shift =
  (stem: string): Spelling =>
  ({ arg, args, bits }) =>
    args[1]!.op === "constant"
      ? call(`_mm256_${stem}i_epi${Math.max(bits, 16)}`, arg(0), args[1]!.value!)
      : call(`_mm256_${stem}v_epi32`, arg(0), arg(1));

function unpack({ index, bits }: Operands, low: string, high: string): string {
  return call(`_mm256_unpack${index % 2 ? "hi" : "lo"}_epi${bits / 2}`, low, high);
}

export const AVX2: InstructionSet = {
  unit: "avx2",
  operations: {
    add: onLanes("add_epi"),
    sub: onLanes("sub_epi"),
    mul: (operands) =>
      operands.pairBits === 32
        ? byHelper("mul_u32x8")(operands)
        : onLanes("mullo_epi")({ ...operands, pairBits: 16 }),
    min: onLanes("min_epu"),
    max: onLanes("max_epu"),
    maxSigned: onLanes("max_epi"),
    equal: onLanes("cmpeq_epi"),
    greaterSigned: onLanes("cmpgt_epi"),
    and: onBits("and"),
    or: onBits("or"),
    xor: onBits("xor"),
    andNot: ({ arg }) => call("_mm256_andnot_si256", arg(1), arg(0)),
    shl: shift("sll"),
    shr: shift("srl"),
    select: byHelper("select_lanes"),
    fadd: byHelper("add_f32x8"),
    fmul: byHelper("mul_f32x8"),
    fdiv: byHelper("div_f32x8"),
    itof: ({ arg }) => call("_mm256_castps_si256", call("_mm256_cvtepi32_ps", arg(0))),
    narrow: ({ pair, bits }) => call(`_mm256_packus_epi${bits * 2}`, ...pair()),
    narrowSigned: ({ pair, bits }) => call(`_mm256_packs_epi${bits * 2}`, ...pair()),
    widen: (operands) => unpack(operands, operands.arg(0), "_mm256_setzero_si256()"),
    widenSigned: (operands) => unpack(operands, operands.arg(0), operands.arg(0)),
    join: (operands) => unpack(operands, operands.arg(0), operands.arg(1)),
    lookup({ arg, value, table, registers }) {
      const at =
        value! > 15 ? call("_mm256_adds_epu8", arg(0), registers.splat(8, BEYOND_TABLE)) : arg(0);
      return call("_mm256_shuffle_epi8", registers.constant("table", 8, table!), at);
    },
    shuffle: ({ arg, table, registers }) =>
      call("_mm256_shuffle_epi8", arg(0), registers.constant("order", 8, table!)),
    toHalf: ({ pair, value }) =>
      call(`${refer("to_halves")}<_MM_FROUND_TO_${HALF_ROUNDINGS[value!]}>`, ...pair()),
    fromHalf: ({ arg, index }) => call(`${refer("from_halves")}<${index % 2}>`, arg(0)),
  },
  needsDefaultFloats: ["fadd", "fmul", "fdiv", "toHalf", "fromHalf"],
  // A short search lets the processor fetch the next values while it encodes these.
  batch: { quantize: 256, dequantize: 1024 },

  variable: spell,
  define: (name, value) => `const __m256i ${spell(name)} = ${value};`,
  constant: (bits, lanes) =>
    `${refer("repeat")}<${LANE_TYPES[bits]}>({${lanes.map(literal).join(", ")}})`,
  splat: (bits, value) => call(refer(`splat${bits}`), literal(value)),
  broadcast: (from) =>
    call(
      refer("splat32"),
      typeof from === "string" ? spell(from) : call(`${refer("load")}<unsigned>`, address(from), 0),
    ),

  load(parts, bytes) {
    const isWhole = bytes === 16 && isOneRun(parts, bytes);
    return isWhole
      ? call(refer("load_whole"), address(parts[0]!))
      : call(`${refer("load_parts")}<${bytes}>`, ...parts.map(address));
  },
  store(parts, bytes, value) {
    if (bytes < 8 || !isOneRun(parts, bytes))
      return [`${call(`${refer("store_parts")}<${bytes}>`, ...parts.map(address), value)};`];
    const helper = bytes === 16 ? refer("store_whole") : `${refer("store_joined")}<${bytes}>`;
    return [`${call(helper, address(parts[0]!), value)};`];
  },
  prefetch: ({ pointer, offset }) => `${call(refer("prefetch"), spell(pointer), offset)};`,

  exchange: (distance, words) =>
    distance < 4
      ? call("_mm256_shuffle_epi32", words, distance === 1 ? "0xb1" : "0x4e")
      : call("_mm256_permute4x64_epi64", words, "0x4e"),
  deal: (parity, first, second) => call(`${refer("deal_words")}<${parity}>`, first, second),
  dealt: (words) => call(refer("swap_middle"), words),
  interleave: (low, high) => [
    call(`${refer("pairs_of_words")}<0>`, low, high),
    call(`${refer("pairs_of_words")}<1>`, low, high),
  ],
  reorder(bits, orderedBits, toMemory, value) {
    return call(
      refer(orderedBits === 2 * bits ? "swap_middle" : toMemory ? "zip_halves" : "unzip_halves"),
      value,
    );
  },
};
