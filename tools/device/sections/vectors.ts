/** The data files of a conversion. Numbers are little-endian, in as few whole bytes as hold them. */
import { casesFor, type Cases } from "../../../generator/emit/golden/subjects.ts";
import { defaultCast, type Cast } from "../../../generator/model/conversion.ts";
import { BINARY32, codeBits, type Format } from "../../../generator/model/format.ts";
import { randomWord, referenceCast, testInputs } from "../../../generator/reference/index.ts";

const SAMPLE = 2048;
const THRESHOLD_BITS = 33;

function records(columns: readonly (readonly [BigUint64Array, bits: number])[]): Uint8Array {
  const bytes: number[] = [];
  for (const index of columns[0]![0].keys()) {
    for (const [values, bits] of columns) {
      bytes.push(
        ...new Uint8Array(values.buffer, values.byteOffset + 8 * index, Math.ceil(bits / 8)),
      );
    }
  }
  return Uint8Array.from(bytes);
}

export function vectorFile(cast: Cast, isSampled: boolean): Uint8Array {
  const all = testInputs(cast);
  const kept = isSampled
    ? all.filter((_, at) => randomWord(1, BigInt(at)) % all.length < SAMPLE)
    : all;
  return caseFile(cast, casesFor(cast, kept));
}

/** Each input with its result; if stochastic, also the threshold and the result from there on. */
export function caseFile(cast: Cast, { inputs, results, stochastic }: Cases): Uint8Array {
  const [from, to] = [codeBits(cast.from), codeBits(cast.to)];
  return records([
    [inputs, from],
    [results, to],
    ...(stochastic
      ? ([
          [stochastic.thresholds, THRESHOLD_BITS],
          [stochastic.raised, to],
        ] as const)
      : []),
  ]);
}

/** Gaussian values to be timed on. Code with branches is slower on arbitrary bits than in use. */
export function typicalInputs(format: Format): Uint8Array {
  const uniform = (seed: number, at: number): number =>
    (randomWord(seed, BigInt(at)) + 1) / 2 ** 32;
  const spread = format.kind === "integer" ? 32 : 1;
  const values = Float32Array.from(
    { length: SAMPLE },
    (_, at) =>
      spread * Math.sqrt(-2 * Math.log(uniform(1, at))) * Math.cos(2 * Math.PI * uniform(2, at)),
  );
  const cast = defaultCast(BINARY32, format);
  const codes = BigUint64Array.from(new Uint32Array(values.buffer), (bits) =>
    referenceCast(cast, BigInt(bits)),
  );
  return records([[codes, codeBits(format)]]);
}
