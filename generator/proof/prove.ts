/** Proves that a subject gives the right result for every input, or finds an input where not. */
import type { Cast } from "../model/conversion.ts";
import { codeBits, ones } from "../model/format.ts";
import { isRightResult, isViaCode, type Inputs } from "./relation/conversion.ts";
import type { Answer, Solver } from "./solver.ts";
import { Unmodelled, type Domain, type Subject } from "./subject.ts";
import { all, int, variable, type Bool, type Int } from "./terms.ts";

export interface Counterexample {
  readonly kind: "wrong";
  readonly code: bigint;
  readonly random: bigint;
  /** What the real code gives, if it gives anything. */
  readonly actual: bigint | undefined;
  readonly expected: bigint;
  /** The first condition that the input breaks, if any. */
  readonly fault: string | undefined;
}

export type Verdict =
  | { readonly kind: "proved"; readonly wasCached: boolean }
  | { readonly kind: "not proved"; readonly reason: string }
  | Counterexample;

export async function prove(cast: Cast, subject: Subject, solver: Solver): Promise<Verdict> {
  const code = within(subject.code, variable("code", subject.code.bits));
  const random = within(subject.random, variable("random", subject.random.bits));
  const inputs = inputsOf(cast, code, random);
  let failures: Bool[];
  try {
    const { result, conditions } = subject.run(code, random);
    const isSound = all(conditions.map(({ holds }) => holds));
    const isWrong = isViaCode(cast, inputs).and(isRightResult(cast, inputs, result).not());
    // A wrong result says more than a broken condition, but is modelled only where they all hold.
    failures = [isSound.and(isWrong), isSound.not()];
  } catch (error) {
    if (error instanceof Unmodelled) return { kind: "not proved", reason: error.message };
    throw error;
  }

  let wasCached = false;
  for (const [index, failure] of failures.entries()) {
    const answer = await solver.find(failure);
    if (answer.kind === "unknown") return { kind: "not proved", reason: answer.reason };
    if (answer.kind === "example") {
      const plain = await solver.find(failure.and(arePlain(cast, inputs)));
      return confirm(cast, subject, plain.kind === "example" ? plain : answer, solver);
    }
    if (index === 0) wasCached = answer.wasCached;
  }
  return { kind: "proved", wasCached };
}

export function inputsOf(cast: Cast, code: Int, random: Int): Inputs {
  return { code, random, viaCode: cast.via ? variable("via", codeBits(cast.via)) : int(0) };
}

function within({ bits, signed }: Domain, value: Int): Int {
  return signed ? value.signed(bits) : value;
}

/** An example reads best without bits that should be ignored. */
function arePlain({ from, randomBits }: Cast, { code, random }: Inputs): Bool {
  const padding = from.kind === "float" ? from.paddingBits : 0;
  const isCode = code.equals(code.and(ones(codeBits(from)) - ones(padding)));
  return isCode.and(random.isWithin(0, ones(randomBits)));
}

/** Replays the solver's example on the real code, and asks the relation what is right. */
async function confirm(
  cast: Cast,
  subject: Subject,
  { values }: Extract<Answer, { kind: "example" }>,
  solver: Solver,
): Promise<Verdict> {
  const code = within(subject.code, int(values.get("code") ?? 0n)).value!;
  const random = within(subject.random, int(values.get("random") ?? 0n)).value!;
  const inputs = inputsOf(cast, int(code), int(random));
  const isRight = isRightResult(cast, inputs, variable("result", codeBits(cast.to)));
  const right = await solver.find(isViaCode(cast, inputs).and(isRight));
  if (right.kind === "unknown") return { kind: "not proved", reason: right.reason };
  if (right.kind === "never") throw new Error(`the relation allows no result for ${code}`);

  const expected = right.values.get("result") ?? 0n;
  const actual = subject.replay(code, random);
  const { conditions } = subject.run(inputs.code, inputs.random);
  const fault = conditions.find(({ holds }) => !holds.value)?.fault();
  if (actual === expected && fault === undefined) {
    throw new Error(`the model fails on the input ${code}, but the real code does not`);
  }
  return { kind: "wrong", code, random, actual, expected, fault };
}
