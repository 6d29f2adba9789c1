/** Runs the conversions of a generated CUDA header. */
import { cudaRunner } from "../cuda.ts";
import type { Program } from "../jobs.ts";
import { arrayLayout } from "../layout.ts";
import { noise } from "../random.ts";
import { has, type Session } from "../suite.ts";
import { arrayBatches } from "./batches.ts";
import { callTrial } from "./calls.ts";
import { arraySymbol, cudaCalls, deviceProgram, routinesOf } from "./cpp.ts";
import type { Subject } from "./subject.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

export const cuda = cudaRunner<Subject, Session<Subject>>({
  covers: (subject, launches) =>
    cudaCalls(subject).length > 0 || has(subject, launches ? "kernel" : "array"),
  routines: routinesOf,
  session: (program, launches) => ({ check: (subject) => check(program, subject, launches) }),
  deviceProgram,
});

export async function check(program: Program, subject: Subject, launches: boolean): Promise<void> {
  const cases = subject.cases();
  const run = async (trial: Trial, numbers: number[], entries: number[]): Promise<void> => {
    const randoms = { bytes: new Uint8Array(trial.batch.randoms.buffer) };
    const outcomes = await program.run({
      routine: trial.label,
      numbers,
      sources: [{ bytes: inputBytes(trial), entry: entries[0] }, randoms],
      destinations: [{ bytes: noise(outputLength(trial)), entry: entries[1] }],
    });
    for (const [output] of outcomes) verify(trial, output!);
  };
  for (const call of cudaCalls(subject)) {
    const trial = callTrial(subject, cases, call);
    await run(trial, [trial.batch.inputs.length / (call.width ?? 1)], [1, 1]);
  }
  if (!has(subject, launches ? "kernel" : "array")) return;
  const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
  const entries = [subject.from, subject.to].map(({ unit }) => Number(unit.slice(1)) / 8);
  for (const batch of arrayBatches(subject, cases)) {
    const trial = { subject, label: arraySymbol(subject, launches), batch, from, to };
    await run(trial, [batch.inputs.length, batch.seed, batch.startIndex], entries);
  }
}
