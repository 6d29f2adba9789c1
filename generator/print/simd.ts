/**
 * What the SIMD languages share. A program runs on a group of elements that fills one register with
 * bytes, so that a value takes one, two or four registers, by the width of its lanes.
 */
import type { Program } from "../ir/program.ts";
import { namesOf } from "../ir/simd/names.ts";
import { inputVector, type LaneBits, type SimdUnit, type Vector } from "../ir/simd/vector.ts";
import { vectorise } from "../ir/simd/vectorise.ts";

/** Shuffles, narrowing and widening stay within parts of a register that are this long. */
export const PART_BYTES = 16;

/** One value of every element of a group, as an expression for each register. */
export interface Lanes {
  readonly bits: LaneBits;
  vector(index: number): string;
}

/** Gives one register of one operand. */
export type Operand = (at: number, index: number) => string;

export function registersOf({ bits }: { readonly bits: LaneBits }): number {
  return bits / 8;
}

/** Splits a length into powers of two, longest first, which single instructions can move. */
export function piecesOf(bytes: number): { start: number; length: number }[] {
  return [16, 8, 4, 2, 1]
    .filter((length) => bytes & length)
    .map((length) => ({ start: bytes - (bytes % (2 * length)), length }));
}

/** The statements of one loop body, which reads at `src` and writes at `dst`. */
export abstract class SimdFrame {
  abstract readonly unit: SimdUnit;
  abstract readonly groupSize: number;
  readonly statements: string[] = [];
  private readonly stems = new Set<string>();

  /** A name that this frame has not given out before. */
  fresh(wanted: string): string {
    let stem = wanted;
    for (let copy = 2; this.stems.has(stem); copy++) stem = wanted + copy;
    this.stems.add(stem);
    return stem;
  }

  /** Lanes whose registers are each computed once, when first wanted. */
  bound(name: string, bits: LaneBits, value: Lanes["vector"]): Lanes {
    const stem = this.fresh(name);
    const registers: string[] = [];
    return { bits, vector: (at) => (registers[at] ??= this.bind(`${stem}.${at}`, value(at))) };
  }

  abstract bind(name: string, value: string): string;
  /** Takes the lanes of a part, or of a whole register. */
  abstract constant(name: string, bits: LaneBits, lanes: readonly number[]): string;
  abstract splat(bits: LaneBits, value: number): string;
  /** A variable that holds a word, in every lane. */
  abstract uniform(variable: string): Lanes;
  abstract instruction(vector: Vector, index: number, operand: Operand): string;

  /** Each part takes the next `bytes` bytes. No other byte is touched. */
  abstract load(offset: number, bytes: number): string;
  abstract store(offset: number, bytes: number, value: string): void;
  /** The low (0) or high (1) words of two registers of 64-bit codes. */
  abstract wordsOfPairs(word: number, first: string, second: string): string;
  /** Two registers of 64-bit codes, from one of low words and one of high words. */
  abstract pairsOfWords(low: string, high: string): [string, string];
  /** From memory's order of elements to the order in which the frame computes, or back. */
  abstract reordered(lanes: Lanes, toMemory: boolean): Lanes;
}

/** `inputs` gives the lanes of each input vector. Statements are added as registers are asked for. */
export function printVectors(
  results: readonly Vector[],
  frame: SimdFrame,
  inputs: ReadonlyMap<Vector, Lanes>,
): Lanes[] {
  const names = namesOf(results);
  const printed = new Map(inputs);
  const print = (vector: Vector): Lanes => {
    const { op, args, bits, pairBits = bits, table, value } = vector;
    const register = (index: number): string => {
      if (op !== "constant") {
        return frame.instruction(vector, index, (at, of) => lanesOf(args[at]!).vector(of));
      }
      return table ? frame.constant(vector.name!, pairBits, table) : frame.splat(pairBits, value!);
    };
    const name = names.get(vector);
    return name ? frame.bound(name, bits, register) : { bits, vector: register };
  };
  const lanesOf = (vector: Vector): Lanes => {
    if (!printed.has(vector)) printed.set(vector, print(vector));
    return printed.get(vector)!;
  };
  return results.map(lanesOf);
}

/** Prints what `build` makes of the inputs. */
export function printBuilt(
  frame: SimdFrame,
  inputs: readonly Lanes[],
  build: (inputs: Vector[]) => Vector[],
): Lanes[] {
  const given = new Map(inputs.map((lanes) => [inputVector(lanes.bits), lanes]));
  return printVectors(build([...given.keys()]), frame, given);
}

/** Prints a program that was lowered for the frame's unit. The results have lanes of `resultBits`. */
export function printLanes(
  program: Program,
  frame: SimdFrame,
  inputs: readonly Lanes[],
  resultBits: LaneBits,
): Lanes[] {
  return printBuilt(frame, inputs, (vectors) => vectorise(program, vectors, resultBits));
}
