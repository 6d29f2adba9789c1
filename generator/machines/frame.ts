/**
 * Prints vectors in any instruction set. A program runs on a group of elements that fills one
 * register with bytes, so that a value takes one, two or four registers, by the width of its lanes.
 */
import type { Program } from "../ir/program.ts";
import { namesOf } from "../ir/simd/names.ts";
import { withShortcuts } from "../ir/simd/shortcuts.ts";
import {
  inputVector,
  SIMD_UNITS,
  type LaneBits,
  type SimdUnit,
  type Vector,
  type VectorOperation,
} from "../ir/simd/vector.ts";
import { vectorise } from "../ir/simd/vectorise.ts";
import {
  PART_BYTES,
  type Address,
  type InstructionSet,
  type Registers,
} from "./instruction-set.ts";

const LINE_BYTES = 64;

/** One value of every element of a group, as an expression for each register. */
export interface Lanes {
  readonly bits: LaneBits;
  vector(index: number): string;
}

export function registersOf({ bits }: { readonly bits: LaneBits }): number {
  return bits / 8;
}

export function wordLanes(vector: Lanes["vector"]): Lanes {
  return { bits: 32, vector };
}

/** The SIMD statements of one function. */
export class SimdFrame implements Registers {
  readonly machine: InstructionSet;
  readonly unit: SimdUnit;
  readonly groupSize: number;
  readonly parts: number;
  readonly turn: number;
  /** Their values by name. They belong before the loops. */
  readonly constants = new Map<string, string>();
  readonly variables = new Set<string>();
  needsDefaultFloats = false;
  roundingMode = 0;
  readonly #orderedBits: LaneBits;
  readonly #constantNames = new Map<string, string>();
  /** The names that each scope has declared. */
  readonly #stems = new Map<object, Set<string>>();
  #scopes: readonly object[] = [this];
  readonly #held = new Map<string, string>();
  readonly #statements: string[] = [];

  /**
   * Narrowing and widening interleave the parts of registers, so elements can lie in memory's
   * order in lanes of only one width: `orderedBits`, which no side's lanes may exceed.
   */
  constructor(machine: InstructionSet, orderedBits: LaneBits = 32) {
    this.machine = machine;
    this.unit = machine.unit;
    this.groupSize = SIMD_UNITS[machine.unit].registerBytes;
    this.turn = SIMD_UNITS[machine.unit].turn;
    this.parts = this.groupSize / PART_BYTES;
    this.#orderedBits = orderedBits;
  }

  /** The statements that follow lie in the last of these scopes, and hide no name of any. */
  enter(scopes: readonly object[]): void {
    this.#scopes = scopes;
  }

  /** The statements so far. Those that follow use none of their values. */
  takeStatements(): string[] {
    this.#held.clear();
    return this.#statements.splice(0);
  }

  /** Lanes whose registers are each computed once, when first wanted. */
  bound(name: string, bits: LaneBits, value: Lanes["vector"]): Lanes {
    let stem: string | undefined;
    const registers: string[] = [];
    const bind = (at: number): string => {
      const text = value(at);
      return this.#held.get(text) ?? this.#bind(`${(stem ??= this.#fresh(name))}.${at}`, text);
    };
    return { bits, vector: (at) => (registers[at] ??= bind(at)) };
  }

  keep(name: string, value: string): string {
    return this.bound(name, 8, () => value).vector(0);
  }

  constant(name: string, bits: LaneBits, lanes: readonly number[]): string {
    const value = this.machine.constant(bits, lanes);
    if (!this.#constantNames.has(value)) {
      let unique = name;
      for (let copy = 2; this.constants.has(unique); copy++) unique = name + copy;
      this.#constantNames.set(value, unique);
      this.constants.set(unique, value);
    }
    return this.machine.variable(this.#constantNames.get(value)!);
  }

  splat(bits: LaneBits, value: number): string {
    return this.machine.splat(bits, value, this);
  }

  /** Constants, given for each element of the group. */
  fixed(bits: LaneBits, valueOf: (element: number) => number): Lanes {
    const length = (8 * this.groupSize) / bits;
    const values = Array.from({ length: this.groupSize }, (_, element) => valueOf(element));
    if (new Set(values).size === 1) return { bits, vector: () => this.splat(bits, values[0]!) };
    const vector = (at: number): string =>
      this.constant("lanes", bits, values.slice(at * length, (at + 1) * length));
    return this.reordered({ bits, vector }, false);
  }

  /** A variable that holds a word, in every lane. */
  uniform(variable: string): Lanes {
    return wordLanes(() => this.machine.broadcast(variable));
  }

  /** The addresses of the parts of a register whose bytes follow each other. */
  run({ pointer, offset }: Address, bytes = PART_BYTES): Address[] {
    return Array.from({ length: this.parts }, (_, part) => ({
      pointer,
      offset: offset + part * bytes,
    }));
  }

  store(parts: readonly Address[], bytes: number, value: string): void {
    this.#statements.push(...this.machine.store(parts, bytes, value, this));
  }

  /** Asks for the bytes that lie `distance` after an address, once for each line of the cache. */
  prefetch({ pointer, offset }: Address, distance: number): void {
    if (this.machine.prefetch && offset % LINE_BYTES === 0)
      this.#statements.push(this.machine.prefetch({ pointer, offset: offset + distance }));
  }

  /** From memory's order of elements to the order in which the frame computes, or back. */
  reordered(lanes: Lanes, toMemory: boolean): Lanes {
    const { bits } = lanes;
    const { reorder } = this.machine;
    if (!reorder || bits >= this.#orderedBits) return lanes;
    const vector = (at: number): string =>
      reorder(bits, this.#orderedBits, toMemory, lanes.vector(at));
    return toMemory ? { bits, vector } : this.bound("arranged", bits, vector);
  }

  /** `inputs` gives the lanes of each input vector. Statements are added as registers are asked for. */
  print(given: readonly Vector[], inputs: ReadonlyMap<Vector, Lanes>): Lanes[] {
    const results = withShortcuts(given, this.unit);
    const names = namesOf(results);
    const printed = new Map(inputs);
    const lanesOf = (vector: Vector): Lanes => {
      if (!printed.has(vector)) {
        const register = (index: number): string => this.#spell(vector, index, lanesOf);
        const name = names.get(vector);
        printed.set(
          vector,
          name ? this.bound(name, vector.bits, register) : { bits: vector.bits, vector: register },
        );
      }
      return printed.get(vector)!;
    };
    return results.map(lanesOf);
  }

  /** Prints what `build` makes of the inputs. */
  printBuilt(inputs: readonly Lanes[], build: (inputs: Vector[]) => Vector[]): Lanes[] {
    const given = new Map(inputs.map((lanes) => [inputVector(lanes.bits), lanes]));
    return this.print(build([...given.keys()]), given);
  }

  /** Prints a program that was lowered for the frame's unit. The results have lanes of `resultBits`. */
  printProgram(program: Program, inputs: readonly Lanes[], resultBits: LaneBits): Lanes[] {
    return this.printBuilt(inputs, (vectors) => vectorise(program, vectors, resultBits));
  }

  #spell(vector: Vector, index: number, lanesOf: (vector: Vector) => Lanes): string {
    const { op, args, bits, pairBits = bits, table, value } = vector;
    if (op === "constant")
      return table ? this.constant(vector.name!, pairBits, table) : this.splat(pairBits, value!);
    const spelling = this.machine.operations[op as VectorOperation];
    if (!spelling) throw new Error(`${this.unit} has no ${op}`);
    this.needsDefaultFloats ||= this.machine.needsDefaultFloats.includes(op as VectorOperation);
    const arg = (at: number): string =>
      lanesOf(args[at]!).vector(args[at]!.bits < bits ? index >> 1 : index);
    const pair = (): [string, string] => [
      lanesOf(args[0]!).vector(2 * index),
      lanesOf(args[0]!).vector(2 * index + 1),
    ];
    return spelling({ ...vector, pairBits, index, arg, pair, registers: this });
  }

  #fresh(wanted: string): string {
    let stem = wanted;
    const isTaken = (): boolean => this.#scopes.some((scope) => this.#stems.get(scope)?.has(stem));
    for (let copy = 2; isTaken(); copy++) stem = wanted + copy;
    const scope = this.#scopes.at(-1)!;
    this.#stems.set(scope, (this.#stems.get(scope) ?? new Set<string>()).add(stem));
    return stem;
  }

  #bind(name: string, value: string): string {
    this.variables.add(name);
    this.#statements.push(this.machine.define(name, value));
    this.#held.set(value, this.machine.variable(name));
    return this.machine.variable(name);
  }
}

/** Whether a name is of the kind that a frame gives its registers and constants, which scalars must then avoid. */
export function isFrameName(name: string): boolean {
  return /^(table|order|factors|lanes|rank|defaultFloats)\d*$/.test(name);
}
