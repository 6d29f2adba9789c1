/** Runs the conversions of a generated CUDA header. */
import { arrayBatches } from "./batches.ts";
import { callTrial } from "./calls.ts";
import { arraySymbol, cudaCalls, hostProgram, hostSymbols } from "./cpp.ts";
import { arrayLayout } from "./layout.ts";
import { start, wides, type Machine } from "./machines.ts";
import { noise } from "./random.ts";
import type { Backend, Subject } from "./suite.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

interface Job {
  readonly trial: Trial;
  /** Calls of a scalar or vector function, or elements of an array. */
  readonly count: number;
  readonly seed?: number;
  readonly startIndex?: number;
}

export function conversionsOn(machine: Machine): Backend {
  return {
    ...machine,
    async open(suite) {
      const program = await start(machine, suite, hostProgram(suite, machine.launches));
      const symbols = hostSymbols(suite, machine.launches);
      return {
        async check(subject) {
          for (const job of jobsOf(subject, machine)) {
            const replies = await program.ask(serialise(job, symbols), outputLength(job.trial));
            for (const reply of replies) verify(job.trial, reply);
          }
        },
        close: program.close,
      };
    },
  };
}

function jobsOf(subject: Subject, { launches }: Machine): Job[] {
  const cases = subject.cases();
  const calls = cudaCalls(subject).map((call) => {
    const trial = callTrial(subject, cases, call);
    return { trial, count: trial.batch.inputs.length / (call.width ?? 1) };
  });
  const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
  const arrays = arrayBatches(subject, cases).map((batch) => ({
    trial: { subject, label: arraySymbol(subject, launches), batch, from, to },
    count: batch.inputs.length,
    seed: batch.seed,
    startIndex: batch.startIndex,
  }));
  return [...calls, ...arrays];
}

function serialise(job: Job, symbols: readonly string[]): Uint8Array[] {
  const { trial, count, seed = 0, startIndex = 0 } = job;
  const randoms = new Uint8Array(trial.batch.randoms.buffer);
  const buffers = [inputBytes(trial), randoms, noise(outputLength(trial))];
  const sizes = buffers.map((buffer) => buffer.length);
  return [wides(symbols.indexOf(trial.label), count, seed, startIndex, ...sizes), ...buffers];
}
