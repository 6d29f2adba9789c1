/** SSE4.1, and AVX2 with F16C, which has the same operations on two parts. */
import { SIMD_UNITS } from "../ir/simd/vector.ts";
import { isOneRun, type InstructionSet, type Operands, type Spelling } from "./instruction-set.ts";
import { address, byHelper, call, floatOperations, helperOf, inCpp } from "./intrinsics.ts";

const HALF_ROUNDINGS = ["NEAREST_INT", "NEG_INF", "POS_INF", "ZERO"];
/** Takes an index above 15 to one with its top bit set, which a shuffle answers with zero. */
const BEYOND_TABLE = 0x70;

function operationsOf(unit: "sse" | "avx2"): InstructionSet["operations"] {
  const width = 8 * SIMD_UNITS[unit].registerBytes;
  const mm = (name: string, ...args: (string | number)[]): string =>
    call(`_mm${width > 128 ? width : ""}_${name}`, ...args);
  const onLanes =
    (stem: string): Spelling =>
    ({ arg, pairBits }) =>
      mm(`${stem}${pairBits}`, arg(0), arg(1));
  const onBits =
    (stem: string): Spelling =>
    ({ arg }) =>
      mm(`${stem}_si${width}`, arg(0), arg(1));
  const shift =
    (stem: string): Spelling =>
    ({ op, arg, args, bits }) => {
      const { value } = args[1]!;
      if (value !== undefined) return mm(`${stem}i_epi${Math.max(bits, 16)}`, arg(0), value);
      return unit === "sse"
        ? call(helperOf(unit, op), arg(0), arg(1))
        : mm(`${stem}v_epi32`, arg(0), arg(1));
    };
  const unpack = ({ index, bits }: Operands, low: string, high: string): string =>
    mm(`unpack${index % 2 ? "hi" : "lo"}_epi${bits / 2}`, low, high);
  return {
    ...floatOperations(unit),
    add: onLanes("add_epi"),
    sub: onLanes("sub_epi"),
    mul: (operands) =>
      operands.pairBits === 32
        ? byHelper(unit, "mul32")(operands)
        : onLanes("mullo_epi")({ ...operands, pairBits: 16 }),
    min: onLanes("min_epu"),
    max: onLanes("max_epu"),
    maxHalves: ({ arg }) => mm("max_epu16", arg(0), arg(1)),
    reduceHalves: ({ arg }) => mm("subs_epu16", arg(0), arg(1)),
    unordered: byHelper(unit, "unordered"),
    minSigned: onLanes("min_epi"),
    maxSigned: onLanes("max_epi"),
    equal: onLanes("cmpeq_epi"),
    greaterSigned: onLanes("cmpgt_epi"),
    and: onBits("and"),
    or: onBits("or"),
    xor: onBits("xor"),
    andNot: ({ arg }) => mm(`andnot_si${width}`, arg(1), arg(0)),
    shl: shift("sll"),
    shr: shift("srl"),
    select: byHelper(unit, "select"),
    itof: ({ arg }) => mm(`castps_si${width}`, mm("cvtepi32_ps", arg(0))),
    narrow: ({ pair, bits }) => mm(`packus_epi${bits * 2}`, ...pair()),
    narrowSigned: ({ pair, bits }) => mm(`packs_epi${bits * 2}`, ...pair()),
    widen: (operands) => unpack(operands, operands.arg(0), mm(`setzero_si${width}`)),
    widenSigned: (operands) => unpack(operands, operands.arg(0), operands.arg(0)),
    join: (operands) => unpack(operands, operands.arg(0), operands.arg(1)),
    lookup({ arg, value, table, registers }) {
      const at = value! > 15 ? mm("adds_epu8", arg(0), registers.splat(8, BEYOND_TABLE)) : arg(0);
      return mm("shuffle_epi8", registers.constant("table", 8, table!), at);
    },
    shuffle: ({ arg, table, registers }) =>
      mm("shuffle_epi8", arg(0), registers.constant("order", 8, table!)),
  };
}

const EXCHANGES: Record<number, string> = { 1: "0xb1", 2: "0x4e" };

const SHARED = operationsOf("sse");
const BYTES = [...Array(16).keys()];
const NO_BYTE = 0x80;

/** An SSE instruction overwrites its first operand, so these spare the copy that it would need. */
const WITHOUT_COPIES: InstructionSet["operations"] = {
  join(operands) {
    const { arg, args, bits, index, registers } = operands;
    // The upper lanes are the operand's last use.
    if (index % 2 === 0 || args[0]!.op !== "constant" || args[0]!.value !== 0)
      return SHARED.join!(operands);
    const size = bits / 16;
    const order = BYTES.map((at) =>
      at & size ? 8 + size * Math.floor(at / size / 2) + (at % size) : NO_BYTE,
    );
    return call("_mm_shuffle_epi8", arg(1), registers.constant("order", 8, order));
  },
  shuffle: (operands) =>
    operands.table!.every((byte, at) => byte === (at % 2 ? NO_BYTE : at / 2))
      ? call("_mm_cvtepu8_epi16", operands.arg(0))
      : SHARED.shuffle!(operands),
  // An input is most often a scale, which several registers share.
  fmul(operands) {
    const { arg, args } = operands;
    const swaps = args[0]!.op === "input" && args[1]!.args.length > 0;
    return SHARED.fmul!(swaps ? { ...operands, arg: (at) => arg(1 - at) } : operands);
  },
};

export const SSE: InstructionSet = {
  ...inCpp("sse", "__m128i"),
  operations: { ...SHARED, ...WITHOUT_COPIES },
  exchange: (distance, words) => call("_mm_shuffle_epi32", words, EXCHANGES[distance]!),
  deal: (parity, first, second) => call(`${helperOf("sse", "deal")}<${parity}>`, first, second),
  interleave: (low, high) => [
    call("_mm_unpacklo_epi32", low, high),
    call("_mm_unpackhi_epi32", low, high),
  ],
};

const avx2 = (name: string): string => helperOf("avx2", name);

export const AVX2: InstructionSet = {
  ...inCpp("avx2", "__m256i"),
  operations: {
    ...operationsOf("avx2"),
    toHalf: ({ pair, value }) =>
      call(`${avx2("to_halves")}<_MM_FROUND_TO_${HALF_ROUNDINGS[value!]}>`, ...pair()),
    fromHalf: ({ arg, index }) => call(`${avx2("from_halves")}<${index % 2}>`, arg(0)),
  },

  load(parts, bytes) {
    const [low, high] = parts.map(address) as [string, string];
    if (low === high) return call(`${avx2("load_twice")}<${bytes}>`, low);
    return bytes === 16 && isOneRun(parts, bytes)
      ? call(avx2("load"), low)
      : call(`${avx2("load_parts")}<${bytes}>`, low, high);
  },
  store(parts, bytes, value) {
    if (bytes < 8 || !isOneRun(parts, bytes))
      return [`${call(`${avx2("store_parts")}<${bytes}>`, ...parts.map(address), value)};`];
    const helper = bytes === 16 ? avx2("store") : `${avx2("store_joined")}<${bytes}>`;
    return [`${call(helper, address(parts[0]!), value)};`];
  },

  exchange: (distance, words) =>
    distance < 4
      ? call("_mm256_shuffle_epi32", words, EXCHANGES[distance]!)
      : call("_mm256_permute4x64_epi64", words, "0x4e"),
  deal: (parity, first, second) => call(`${avx2("deal")}<${parity}>`, first, second),
  dealt: (words) => call(avx2("swap_middle"), words),
  interleave: (low, high) => [
    call(`${avx2("pairs")}<0>`, low, high),
    call(`${avx2("pairs")}<1>`, low, high),
  ],
  reorder(bits, orderedBits, toMemory, value) {
    return call(
      avx2(orderedBits === 2 * bits ? "swap_middle" : toMemory ? "zip_halves" : "unzip_halves"),
      value,
    );
  },
};
