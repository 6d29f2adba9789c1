/** Runs the matrix formats of a generated CUDA header. */
import { cudaRunner } from "../cuda.ts";
import type { Program } from "../jobs.ts";
import { noise } from "../random.ts";
import { readerName, RUN, runsIn, verifyReader } from "../readers.ts";
import { VALUE_BYTES } from "../stored.ts";
import type { Suite } from "../suite.ts";
import { bulkCases, describeCall, readerCases, rowsOf, verifyMatrix } from "./subject.ts";
import type { MatrixCase, MatrixSubject } from "./subject.ts";

function labelOf({ name }: MatrixSubject, trial: MatrixCase, launches: boolean): string {
  return `${name}_${trial.direction}${launches ? "_launch" : ""}<tested::value_format::${trial.format}>`;
}

/** The first destination is told whether the call was taken. */
function routineOf(subject: MatrixSubject, trial: MatrixCase, launches: boolean): [string, string] {
  const type = `tested::value_type<tested::value_format::${trial.format}>`;
  const arrays =
    trial.direction === "quantize"
      ? [`job.src<${type}>(0)`, ...subject.keys.map((_, at) => `job.dst(${at + 1})`)]
      : [...subject.keys.map((_, at) => `job.src(${at})`), `job.dst<${type}>(1)`];
  const label = labelOf(subject, trial, launches);
  const isScaled = trial.tensorScale !== undefined;
  const args = [
    ...[...arrays, "job.number[0]", "job.number[1]"],
    ...(isScaled ? ["low_bytes<float>(job.number[2])"] : []),
    ...(launches ? ["stream"] : []),
    ...(trial.seed === undefined ? [] : ["unsigned(job.number[3])", "job.number[4]"]),
  ];
  const call = `tested::${label}(${args.join(", ")})`;
  return [label, `*job.dst(0) = ${call}${launches ? " == cudaSuccess" : ""};`];
}

async function check(
  program: Program,
  subject: MatrixSubject,
  trial: MatrixCase,
  launches: boolean,
): Promise<void> {
  const { rows, cols, firstRow = 0, refused } = trial;
  const isQuantize = trial.direction === "quantize";
  const entry = VALUE_BYTES[trial.format];
  const values = [{ bytes: isQuantize ? trial.values : noise(rows * cols * entry), entry }];
  const tensors = trial.stored.map((bytes) => ({
    bytes: isQuantize ? noise(bytes.length) : bytes,
    entry: 1,
    inWords: isQuantize,
  }));
  const [sources, results] = isQuantize ? [values, tensors] : [tensors, values];
  const routine = labelOf(subject, trial, launches);
  const destinations = [{ bytes: new Uint8Array(1) }, ...results];
  const { tensorScale = 1, seed = 0, startIndex = 0 } = trial;
  const scaleBits = new Uint32Array(Float32Array.of(tensorScale).buffer)[0]!;
  const numbers = [rows, cols, scaleBits, seed, startIndex];
  const outcomes = await program.run({ routine, numbers, sources, destinations });
  for (const [verdict, ...arrays] of outcomes) {
    const isTaken = verdict![0] === 1;
    if (isTaken !== (!refused || (launches && refused === "data"))) {
      throw new Error(`${describeCall(routine, trial)} was ${isTaken ? "taken" : "refused"}`);
    }
    if (!isTaken && results.some(({ bytes }, at) => Buffer.compare(bytes, arrays[at]!) !== 0)) {
      throw new Error(`${describeCall(routine, trial)} was refused, but wrote`);
    }
    const wanted = arrays[0]!.subarray(firstRow * cols * entry).subarray(0, trial.values.length);
    if (!refused) verifyMatrix(subject, trial, routine, isQuantize ? arrays : [wanted]);
  }
}

function readerRoutine({ name, keys }: MatrixSubject, trial: MatrixCase): [string, string] {
  const label = readerName(name, trial.format);
  const args = [
    ...keys.map((_, at) => `job.src(${at})`),
    "unsigned(job.number[2] + at / runs), unsigned(at % runs)",
    "unsigned(job.number[0]), unsigned(job.number[1])",
    ...(trial.tensorScale === undefined ? [] : ["low_bytes<float>(job.number[4])"]),
  ];
  const body = `for (Wide at = 0, runs = (job.number[1] + 31) / 32; at < runs * job.number[3]; at++) {
  const auto values = tested::${label}(${args.join(", ")});
  std::memcpy(job.dst(0) + at * sizeof values, &values, sizeof values);
}`;
  return [label, body];
}

async function checkReader(
  program: Program,
  subject: MatrixSubject,
  trial: MatrixCase,
): Promise<void> {
  const [routine, rows] = [readerName(subject.name, trial.format), rowsOf(trial)];
  const [scaleBits] = new Uint32Array(Float32Array.of(trial.tensorScale ?? 1).buffer);
  const outcomes = await program.run({
    routine,
    numbers: [trial.rows, trial.cols, trial.firstRow ?? 0, rows.count, scaleBits!],
    sources: trial.stored.map((bytes) => ({ bytes })),
    destinations: [{ bytes: noise(rows.count * runsIn(rows) * RUN * VALUE_BYTES[trial.format]) }],
  });
  for (const [actual] of outcomes) verifyReader(routine, trial, rows, actual!);
}

export const cuda = cudaRunner({
  routines: ({ subjects }: Suite<MatrixSubject>, launches) => ({
    bodies: new Map(
      subjects.flatMap((each) => [
        ...bulkCases(each).map((trial) => routineOf(each, trial, launches)),
        ...readerCases(each).map((trial) => readerRoutine(each, trial)),
      ]),
    ),
  }),
  session: (program, launches, { hasOddFloats }) => ({
    async check(subject: MatrixSubject) {
      for (const trial of bulkCases(subject)) await check(program, subject, trial, launches);
      for (const trial of hasOddFloats ? [] : readerCases(subject))
        await checkReader(program, subject, trial);
    },
  }),
});
