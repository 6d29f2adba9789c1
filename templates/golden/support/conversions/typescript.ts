/** Runs the generated TypeScript of conversions. */
import { javascriptRunners, type Engine } from "../javascript.ts";
import { arrayLayout, scalarLayout } from "../layout.ts";
import { ARRAY_TYPES, bytesOf, entriesOf, symbol, type Exports } from "../modules.ts";
import { noise } from "../random.ts";
import { has, type Session, type Side, type Unit } from "../suite.ts";
import { arrayBatches, callBatch, type ArrayBatch } from "./batches.ts";
import { widthsOf, type Cases, type Subject } from "./subject.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

export const conversionsInTypeScript = {
  covers: (subject: Subject, hasWasm: boolean): boolean =>
    has(subject, "array") || (!hasWasm && (has(subject, "scalar") || widthsOf(subject).length > 0)),
  session: ({ exports, hasWasm, run }: Engine): Session<Subject> => ({
    async check(subject) {
      const cases = subject.cases();
      if (!hasWasm) {
        run(subject, 0, () => {
          if (has(subject, "scalar")) checkScalars(exports, subject, cases);
          for (const width of widthsOf(subject)) checkVector(exports, subject, cases, width);
        });
      }
      for (const batch of has(subject, "array") ? arrayBatches(subject, cases) : []) {
        run(subject, batch.inputs.length, () => checkArray(exports, subject, batch));
      }
    },
  }),
};

export const { ts, js } = javascriptRunners(conversionsInTypeScript);

function checkScalars(exports: Exports, subject: Subject, cases: Cases): void {
  const { from, to } = subject;
  const base = { subject, batch: callBatch(subject, cases) };
  const codeUnit = (side: Side): Unit => (side.bits > 32 ? "u64" : "u32");
  const bitsTrial = { ...base, from: scalarLayout(from), to: scalarLayout(to) };
  callEach(exports, { ...bitsTrial, label: symbol(subject, "Bits") }, codeUnit(from), codeUnit(to));
  if (!from.native && !to.native) return;

  // An engine may change a NaN's sign and payload whenever it handles one as a number.
  const nanResults = new Set(cases.results.filter((_, at) => isNan(from, cases.inputs[at]!)));
  const valueLayout = (side: Side) => (side.native ? arrayLayout(side) : scalarLayout(side));
  const valueUnit = (side: Side) => (side.native ? side.unit : codeUnit(side));
  const valueTrial: Trial = {
    ...base,
    label: symbol(subject, ""),
    from: valueLayout(from),
    to: valueLayout(to),
    excuses: (input, expected, actual) =>
      (isNan(to, expected) && isNan(to, actual)) || (isNan(from, input) && nanResults.size > 1),
  };
  callEach(exports, valueTrial, valueUnit(from), valueUnit(to));
}

function callEach(exports: Exports, trial: Trial, fromUnit: Unit, toUnit: Unit): void {
  const convert = lookUp(exports, trial.label);
  const output = new Uint8Array(outputLength(trial));
  const src = entriesOf(inputBytes(trial), fromUnit);
  const dst = entriesOf(output, toUnit);
  const { randoms } = trial.batch;
  for (let index = 0; index < src.length; index++) {
    const input = src[index];
    const result = trial.subject.randomBits ? convert(input, randoms[index]) : convert(input);
    dst[index] = result as number | bigint;
    if (!Object.is(dst[index], result)) {
      throw new Error(`${trial.label}(${input}) returned ${result}, which is not a ${toUnit}`);
    }
  }
  verify(trial, output);
}

function checkVector(exports: Exports, subject: Subject, cases: Cases, width: number): void {
  // Unlike offsets, which start in mid-byte where codes are packed.
  const [srcStart, dstStart, randomStart] = [1, 3, 2];
  const batch = callBatch(subject, cases, width);
  const count = batch.inputs.length;
  const [from, to] = [arrayLayout(subject.from, srcStart), arrayLayout(subject.to, dstStart)];
  const background = noise(to.byteLength(count + 8));
  const trial = { subject, label: symbol(subject, `X${width}`), batch, from, to, background };

  const convert = lookUp(exports, trial.label);
  const output = background.slice();
  const src = entriesOf(inputBytes(trial), subject.from.unit);
  const dst = entriesOf(output, subject.to.unit);
  const randoms = new Uint32Array(randomStart + count);
  randoms.set(batch.randoms, randomStart);
  // Every other vector first, so that harm to a neighbour on either side shows.
  for (const first of [0, width]) {
    for (let at = first; at < count; at += 2 * width) {
      if (!subject.randomBits) convert(src, srcStart + at, dst, dstStart + at);
      else convert(src, srcStart + at, dst, dstStart + at, randoms, randomStart + at);
    }
  }
  verify(trial, output);
}

function checkArray(exports: Exports, subject: Subject, batch: ArrayBatch): void {
  const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
  const trial = { subject, label: symbol(subject, "Array"), batch, from, to };
  const convert = lookUp(exports, trial.label);
  const count = batch.inputs.length;
  const input = inputBytes(trial);
  const options = {
    ...(Math.floor((8 * input.length) / subject.from.stride) !== count && { count }),
    ...(subject.randomBits && batch.seed !== 0 && { seed: batch.seed }),
    ...(subject.randomBits && batch.startIndex !== 0 && { startIndex: batch.startIndex }),
  };

  const fresh = convert(entriesOf(input, subject.from.unit), undefined, options);
  if (!(fresh instanceof ARRAY_TYPES[subject.to.unit])) {
    throw new Error(`${trial.label} did not return an array of ${subject.to.unit}`);
  }
  verify(trial, bytesOf(fresh));

  // Again between views in the middle of larger buffers, into a dirty destination with room to spare.
  const length = outputLength(trial);
  const background = noise(length + 16);
  const src = entriesOf(atOffset(input), subject.from.unit);
  const dst = entriesOf(atOffset(background), subject.to.unit);
  if (convert(src, dst, options) !== dst) throw new Error(`${trial.label} did not return dst`);
  verify({ ...trial, background: background.fill(0, 0, length) }, bytesOf(dst));
  if (Buffer.compare(bytesOf(src), input) !== 0) throw new Error(`${trial.label} changed src`);
}

function lookUp(exports: Exports, name: string): Exports[string] {
  const found = exports[name];
  if (typeof found !== "function") throw new Error(`the TypeScript file does not export ${name}`);
  return found;
}

function isNan({ unit }: Side, code: bigint): boolean {
  if (unit === "f32") return BigInt.asUintN(31, code) > 0x7f800000n;
  return unit === "f64" && BigInt.asUintN(63, code) > 0x7ff0000000000000n;
}

function atOffset(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const view = new Uint8Array(bytes.length + 16).subarray(8, 8 + bytes.length);
  view.set(bytes);
  return view;
}
