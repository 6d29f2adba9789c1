/** AVX2 syntax, as intrinsics and the few helpers of templates/cuda/avx2.hbs. */
import type { LaneBits, Vector } from "../ir/simd/vector.ts";
import { snakeCase } from "../model/names.ts";
import { SimdFrame, type Lanes, type Operand } from "./simd.ts";
/** Those that end in `epi` or `epu` are followed by the width of the lanes. */
const INTRINSICS: Partial<Record<Vector["op"], string>> = {
  add: "_mm256_add_epi",
  sub: "_mm256_sub_epi",
  min: "_mm256_min_epu",
  max: "_mm256_max_epu",
  maxSigned: "_mm256_max_epi",
  equal: "_mm256_cmpeq_epi",
  greaterSigned: "_mm256_cmpgt_epi",
  and: "_mm256_and_si256",
  or: "_mm256_or_si256",
  xor: "_mm256_xor_si256",
  fadd: "detail::add_f32x8",
  fmul: "detail::mul_f32x8",
  fdiv: "detail::div_f32x8",
};

const HALF_ROUNDINGS = ["NEAREST_INT", "NEG_INF", "POS_INF", "ZERO"];
const LANE_TYPES = { 8: "unsigned char", 16: "unsigned short", 32: "unsigned" };
/** Takes an index above 15 to one with its top bit set, which a shuffle answers with zero. */
const BEYOND_TABLE = 0x70;

function call(callee: string, ...args: (string | number)[]): string {
  return `${callee}(${args.join(", ")})`;
}

function literal(value: number): string {
  return value < 10 ? String(value) : `0x${value.toString(16)}`;
}

export class Avx2Frame extends SimdFrame {
  readonly unit = "avx2";
  readonly groupSize = 32;
  /** Declarations, which belong before the loop. */
  readonly constants: string[] = [];
  /** Whether the statements need `detail::DefaultFloats` in scope. */
  usesFloats = false;
  private readonly constantNames = new Map<string, string>();
  private readonly orderedBits: LaneBits;

  /**
   * Narrowing and widening interleave the halves of registers, so elements can lie in memory's
   * order in lanes of only one width: `orderedBits`, which no side's lanes may exceed.
   */
  constructor(orderedBits: LaneBits = 32) {
    super();
    this.orderedBits = orderedBits;
  }

  bind(name: string, value: string): string {
    const spelled = snakeCase(name).replace(".", "_");
    this.statements.push(`const __m256i ${spelled} = ${value};`);
    return spelled;
  }

  constant(name: string, bits: LaneBits, lanes: readonly number[]): string {
    const value = `detail::repeat<${LANE_TYPES[bits]}>({${lanes.map(literal).join(", ")}})`;
    if (!this.constantNames.has(value)) {
      this.constantNames.set(value, snakeCase(this.fresh(name)));
      this.constants.push(`const __m256i ${this.constantNames.get(value)} = ${value};`);
    }
    return this.constantNames.get(value)!;
  }

  splat(bits: LaneBits, value: number): string {
    return call(`detail::splat${bits}`, literal(value));
  }

  uniform(variable: string): Lanes {
    return { bits: 32, vector: () => call("detail::splat32", snakeCase(variable)) };
  }

  instruction(vector: Vector, index: number, operand: Operand): string {
    const { op, args, bits, pairBits = bits, table, value } = vector;
    const arg = (at: number): string => operand(at, index);
    const pair = (): string[] => [operand(0, index * 2), operand(0, index * 2 + 1)];
    const half = (at: number): string => operand(at, index >> 1);
    const unpack = `_mm256_unpack${index % 2 ? "hi" : "lo"}_epi${bits / 2}`;
    this.usesFloats ||= /^f(add|mul|div)$|Half$/.test(op);
    switch (op) {
      case "shl":
      case "shr": {
        const name = op === "shl" ? "_mm256_sll" : "_mm256_srl";
        if (args[1]!.op !== "constant") return call(`${name}v_epi32`, arg(0), arg(1));
        return call(`${name}i_epi${Math.max(bits, 16)}`, arg(0), args[1]!.value!);
      }
      case "mul":
        return call(pairBits === 32 ? "detail::mul_u32x8" : "_mm256_mullo_epi16", arg(0), arg(1));
      case "andNot":
        return call("_mm256_andnot_si256", arg(1), arg(0));
      case "select":
        return call("detail::select_lanes", arg(0), arg(1), arg(2));
      case "narrow":
        return call(`_mm256_packus_epi${bits * 2}`, ...pair());
      case "narrowSigned":
        return call(`_mm256_packs_epi${bits * 2}`, ...pair());
      case "widen":
        return call(unpack, half(0), "_mm256_setzero_si256()");
      case "widenSigned":
        return call(unpack, half(0), half(0));
      case "join":
        return call(unpack, half(0), half(1));
      case "lookup": {
        const at =
          value! > 15 ? call("_mm256_adds_epu8", arg(0), this.splat(8, BEYOND_TABLE)) : arg(0);
        return call("_mm256_shuffle_epi8", this.constant("table", 8, table!), at);
      }
      case "shuffle":
        return call("_mm256_shuffle_epi8", arg(0), this.constant("order", 8, table!));
      case "toHalf":
        return call(`detail::to_halves<_MM_FROUND_TO_${HALF_ROUNDINGS[value!]}>`, ...pair());
      case "fromHalf":
        return call(`detail::from_halves<${index % 2}>`, half(0));
      default: {
        const name = INTRINSICS[op];
        if (!name) throw new Error(`AVX2 has no ${op}`);
        return call(/ep[iu]$/.test(name) ? name + pairBits : name, arg(0), arg(1));
      }
    }
  }

  load(offset: number, bytes: number): string {
    return call(`detail::load_parts<${bytes}>`, offset ? `in + ${offset}` : "in");
  }

  store(offset: number, bytes: number, value: string): void {
    const address = offset ? `out + ${offset}` : "out";
    this.statements.push(`${call(`detail::store_parts<${bytes}>`, address, value)};`);
  }

  wordsOfPairs(word: number, first: string, second: string): string {
    return call(`detail::words_of_pairs<${word}>`, first, second);
  }

  pairsOfWords(low: string, high: string): [string, string] {
    return [
      call("detail::pairs_of_words<0>", low, high),
      call("detail::pairs_of_words<1>", low, high),
    ];
  }

  reordered(lanes: Lanes, toMemory: boolean): Lanes {
    const { bits } = lanes;
    if (bits >= this.orderedBits) return lanes;
    const byWords = toMemory ? "detail::zip_halves" : "detail::unzip_halves";
    const callee = this.orderedBits === 2 * bits ? "detail::swap_middle" : byWords;
    const vector = (at: number): string => call(callee, lanes.vector(at));
    return toMemory ? { bits, vector } : this.bound("arranged", bits, vector);
  }
}
