/** WebAssembly SIMD syntax. */
import type { LaneBits, Vector } from "../ir/simd/vector.ts";
import { PART_BYTES, piecesOf, SimdFrame, type Lanes, type Operand } from "./simd.ts";

export const GROUP_SIZE = PART_BYTES;

/** Those that start with a dot follow the shape of the lanes. */
const INSTRUCTIONS: Partial<Record<Vector["op"], string>> = {
  add: ".add",
  sub: ".sub",
  mul: ".mul",
  min: ".min_u",
  max: ".max_u",
  maxSigned: ".max_s",
  equal: ".eq",
  greaterSigned: ".gt_s",
  and: "v128.and",
  or: "v128.or",
  xor: "v128.xor",
  andNot: "v128.andnot",
  fadd: "f32x4.add",
  fmul: "f32x4.mul",
  fdiv: "f32x4.div",
};

function shape(bits: number): string {
  return `i${bits}x${(8 * PART_BYTES) / bits}`;
}

export function form(instruction: string, ...args: string[]): string {
  return `(${[instruction, ...args].join(" ")})`;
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

export class Frame extends SimdFrame {
  readonly unit = "wasm";
  readonly groupSize = GROUP_SIZE;
  readonly locals: string[] = [];
  readonly constants = new Map<string, { name: string; value: string }>();

  bind(name: string, value: string): string {
    this.locals.push(name);
    this.statements.push(form("local.set", `$${name}`, value));
    return form("local.get", `$${name}`);
  }

  constant(name: string, bits: LaneBits, lanes: readonly number[]): string {
    const value = `${shape(bits)} ${lanes.map((lane) => `0x${lane.toString(16)}`).join(" ")}`;
    if (!this.constants.has(value)) this.constants.set(value, { name: this.fresh(name), value });
    return form("local.get", `$${this.constants.get(value)!.name}`);
  }

  splat(bits: LaneBits, value: number): string {
    const lanes = Array<number>((8 * PART_BYTES) / bits).fill(value);
    return this.constant(`u${bits}:0x${value.toString(16)}`, bits, lanes);
  }

  uniform(variable: string): Lanes {
    return { bits: 32, vector: () => form("i32x4.splat", `(local.get $${variable})`) };
  }

  instruction(vector: Vector, index: number, operand: Operand): string {
    const { op, args, bits, pairBits = bits, table } = vector;
    const arg = (at: number): string => operand(at, index);
    const sign = op.endsWith("Signed") ? "s" : "u";
    switch (op) {
      case "shl":
      case "shr": {
        const name = `${shape(Math.max(bits, 16))}.${op === "shl" ? "shl" : "shr_u"}`;
        return form(name, arg(0), `(i32.const ${args[1]!.value})`);
      }
      case "select":
        return form("v128.bitselect", arg(1), arg(2), arg(0));
      case "narrow":
      case "narrowSigned": {
        const name = `${shape(bits)}.narrow_${shape(bits * 2)}_${sign}`;
        return form(name, operand(0, index * 2), operand(0, index * 2 + 1));
      }
      case "widen":
      case "widenSigned": {
        const name = `${shape(bits)}.extend_${index % 2 ? "high" : "low"}_${shape(bits / 2)}_${sign}`;
        return form(name, operand(0, index >> 1));
      }
      case "join":
        return interleave(bits / 2, index % 2, operand(0, index >> 1), operand(1, index >> 1));
      case "lookup":
        return form("i8x16.swizzle", this.constant("table", 8, table!), arg(0));
      case "shuffle":
        return form("i8x16.swizzle", arg(0), this.constant("order", 8, table!));
      default: {
        const name = INSTRUCTIONS[op];
        if (!name) throw new Error(`WebAssembly SIMD has no ${op}`);
        return form(name.startsWith(".") ? shape(pairBits) + name : name, arg(0), arg(1));
      }
    }
  }

  load(offset: number, bytes: number): string {
    const src = "(local.get $src)";
    return piecesOf(bytes).reduce((loaded, { start, length }) => {
      const [name, at] = [`v128.load${length * 8}`, `offset=${offset + start}`];
      if (length === PART_BYTES) return form("v128.load", at, src);
      if (loaded) return form(`${name}_lane`, at, String(start / length), src, loaded);
      return form(`${name}_${length < 4 ? "splat" : "zero"}`, at, src);
    }, "");
  }

  store(offset: number, bytes: number, value: string): void {
    const pieces = piecesOf(bytes);
    const stored = pieces.length > 1 ? this.bind(this.fresh("stored"), value) : value;
    for (const { start, length } of pieces) {
      const at = `offset=${offset + start}`;
      const head =
        length === PART_BYTES
          ? `v128.store ${at}`
          : `v128.store${length * 8}_lane ${at} ${start / length}`;
      this.statements.push(form(head, "(local.get $dst)", stored));
    }
  }

  wordsOfPairs(word: number, first: string, second: string): string {
    return shuffle(32, [word, word + 2, word + 4, word + 6], first, second);
  }

  pairsOfWords(low: string, high: string): [string, string] {
    return [interleave(32, 0, low, high), interleave(32, 1, low, high)];
  }

  reordered(lanes: Lanes): Lanes {
    return lanes;
  }
}
