/** WebAssembly SIMD. */
import { PART_BYTES, type Address, type InstructionSet, type Spelling } from "./instruction-set.ts";

export function form(instruction: string, ...args: string[]): string {
  return `(${[instruction, ...args].join(" ")})`;
}

function shape(bits: number): string {
  return `i${bits}x${(8 * PART_BYTES) / bits}`;
}

function variable(name: string): string {
  return form("local.get", `$${name}`);
}

/** An instruction's offset cannot be negative. */
function access(
  instruction: string,
  { pointer, offset }: Address,
  lane: string[],
  ...args: string[]
): string {
  const base =
    offset < 0 ? form("i32.add", variable(pointer), `(i32.const ${offset})`) : variable(pointer);
  return form([instruction, `offset=${Math.max(offset, 0)}`, ...lane].join(" "), base, ...args);
}

/** Splits a length into powers of two, longest first, which single instructions can move. */
function piecesOf(
  { pointer, offset }: Address,
  bytes: number,
): { at: Address; bits: number; lane: string[] }[] {
  return [16, 8, 4, 2, 1]
    .filter((length) => bytes & length)
    .map((length) => {
      const start = bytes - (bytes % (2 * length));
      return {
        at: { pointer, offset: offset + start },
        bits: 8 * length,
        lane: [String(start / length)],
      };
    });
}

/** Picks lanes of two registers, which are numbered as if they were one. */
function shuffle(bits: number, lanes: readonly number[], first: string, second: string): string {
  const size = bits / 8;
  const bytes = lanes.flatMap((lane) => Array.from({ length: size }, (_, at) => lane * size + at));
  return form("i8x16.shuffle", bytes.join(" "), first, second);
}

function interleave(bits: number, half: number, low: string, high: string): string {
  const length = (8 * PART_BYTES) / bits;
  const lanes = Array.from({ length }, (_, at) => ((half * length + at) >> 1) + (at % 2) * length);
  return shuffle(bits, lanes, low, high);
}

const plain =
  (instruction: string): Spelling =>
  ({ arg, args }) =>
    form(instruction, ...args.map((_, at) => arg(at)));
const onLanes =
  (stem: string): Spelling =>
  (operands) =>
    plain(`${shape(operands.pairBits)}.${stem}`)(operands);
const shift =
  (stem: string): Spelling =>
  ({ arg, args, bits }) =>
    form(`${shape(Math.max(bits, 16))}.${stem}`, arg(0), `(i32.const ${args[1]!.value})`);
const narrow =
  (sign: string): Spelling =>
  ({ pair, bits }) =>
    form(`${shape(bits)}.narrow_${shape(bits * 2)}_${sign}`, ...pair());
const widen =
  (sign: string): Spelling =>
  ({ arg, bits, index }) =>
    form(`${shape(bits)}.extend_${index % 2 ? "high" : "low"}_${shape(bits / 2)}_${sign}`, arg(0));

export const WASM: InstructionSet = {
  unit: "wasm",
  operations: {
    add: onLanes("add"),
    sub: onLanes("sub"),
    mul: onLanes("mul"),
    min: onLanes("min_u"),
    max: onLanes("max_u"),
    minSigned: onLanes("min_s"),
    maxSigned: onLanes("max_s"),
    equal: onLanes("eq"),
    greaterSigned: onLanes("gt_s"),
    and: plain("v128.and"),
    or: plain("v128.or"),
    xor: plain("v128.xor"),
    andNot: plain("v128.andnot"),
    shl: shift("shl"),
    shr: shift("shr_u"),
    select: ({ arg }) => form("v128.bitselect", arg(1), arg(2), arg(0)),
    fadd: plain("f32x4.add"),
    fmul: plain("f32x4.mul"),
    fdiv: plain("f32x4.div"),
    itof: plain("f32x4.convert_i32x4_s"),
    narrow: narrow("u"),
    narrowSigned: narrow("s"),
    widen: widen("u"),
    widenSigned: widen("s"),
    join: ({ arg, bits, index }) => interleave(bits / 2, index % 2, arg(0), arg(1)),
    lookup: ({ arg, table, registers }) =>
      form("i8x16.swizzle", registers.constant("table", 8, table!), arg(0)),
    shuffle: ({ arg, table, registers }) =>
      form("i8x16.swizzle", arg(0), registers.constant("order", 8, table!)),
  },
  needsDefaultFloats: [],
  // The values were just copied in, so they are cached, and each start of a loop is costly.
  batch: { quantize: 4096, dequantize: 4096 },

  variable,
  define: (name, value) => form("local.set", `$${name}`, value),
  constant: (bits, lanes) =>
    `${shape(bits)} ${lanes.map((lane) => `0x${lane.toString(16)}`).join(" ")}`,
  splat: (bits, value, registers) =>
    registers.constant(
      `u${bits}:0x${value.toString(16)}`,
      bits,
      Array<number>((8 * PART_BYTES) / bits).fill(value),
    ),
  broadcast: (from) =>
    typeof from === "string"
      ? form("i32x4.splat", variable(from))
      : access("v128.load32_splat", from, []),

  load: ([part], bytes) =>
    piecesOf(part!, bytes).reduce((loaded, { at, bits, lane }) => {
      if (bytes === PART_BYTES) return access("v128.load", at, []);
      return loaded
        ? access(`v128.load${bits}_lane`, at, lane, loaded)
        : access(`v128.load${bits}_${bits < 32 ? "splat" : "zero"}`, at, []);
    }, ""),
  store([part], bytes, value, registers) {
    if (bytes === PART_BYTES) return [access("v128.store", part!, [], value)];
    const pieces = piecesOf(part!, bytes);
    const stored = pieces.length > 1 ? registers.keep("stored", value) : value;
    return pieces.map(({ at, bits, lane }) => access(`v128.store${bits}_lane`, at, lane, stored));
  },

  exchange: (distance, words) =>
    shuffle(
      32,
      [0, 1, 2, 3].map((lane) => lane ^ distance),
      words,
      words,
    ),
  deal: (parity, first, second) =>
    shuffle(
      32,
      [0, 2, 4, 6].map((lane) => lane + parity),
      first,
      second,
    ),
  dealt: (words) => words,
  interleave: (low, high) => [interleave(32, 0, low, high), interleave(32, 1, low, high)],
};
