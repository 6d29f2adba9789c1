/** What the prover needs of a piece of code. */
import type { Bool, Int } from "./terms.ts";

/** Something besides the result that must hold on every input. */
export interface Condition {
  readonly holds: Bool;
  /** Says what is wrong, once the inputs are constants on which it does not hold. */
  readonly fault: () => string;
}

export interface Run {
  readonly result: Int;
  readonly conditions: readonly Condition[];
}

export interface Domain {
  readonly bits: number;
  readonly signed: boolean;
}

export interface Subject {
  /** The arguments that it accepts, ignored bits included. */
  readonly code: Domain;
  readonly random: Domain;
  /** @throws {Unmodelled} */
  run(code: Int, random: Int): Run;
  /** Runs the real code. Gives nothing if that stops at a broken condition. */
  replay(code: bigint, random: bigint): bigint | undefined;
}

/** Code whose meaning the prover does not know. It is never taken for right. */
export class Unmodelled extends Error {
  override readonly name = "Unmodelled";
}
