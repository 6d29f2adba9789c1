/** Reads the outside test data, which lies beside the project and may be absent. */
import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { defaultCast, type Cast } from "../../generator/model/conversion.ts";
import type { FloatFormat, Format } from "../../generator/model/format.ts";
import { decode, referenceCast } from "../../generator/reference/index.ts";

const SHARED = new URL("../../../shared/", import.meta.url);

export const hasSharedData = existsSync(SHARED);

export function readShared(path: string): Buffer {
  return readFileSync(new URL(path, SHARED));
}

export function readSharedJson(path: string) {
  return JSON.parse(readShared(path).toString());
}

/** The bytes of each tensor. */
export function readSafetensors(path: string): Record<string, Uint8Array> {
  const file = readShared(path);
  const dataStart = 8 + Number(file.readBigUInt64LE(0));
  const entries = Object.entries(JSON.parse(file.subarray(8, dataStart).toString()));
  const tensors = entries
    .filter(([, { data_offsets: span }]) => span)
    .map(([name, { data_offsets: span }]) => [
      name,
      Uint8Array.from(file.subarray(dataStart).subarray(...span)),
    ]);
  return Object.fromEntries(tensors);
}

export function readWeights() {
  const file = readShared("weights/silero_vad_16k.safetensors");
  const dataStart = 8 + Number(file.readBigUInt64LE(0));
  return new Float32Array(Uint8Array.from(file.subarray(dataStart)).buffer);
}

/** What an outside implementation answered for one conversion. */
export interface Observations {
  readonly title: string;
  readonly cast: Cast;
  read(): { input: bigint; random: number; output: bigint }[];
}

/** Every file of `vectors/`, `p3109/` or `stochastic/`. */
export function vectorFiles(folder: "vectors" | "p3109" | "stochastic"): Observations[] {
  const base = folder === "vectors" ? "conformance/" : `conformance/${folder}/`;
  return readSharedJson(`${base}index.json`).map(
    (entry: Entry & { file: string; count: number }) => ({
      title: entry.file,
      cast: castOf(entry),
      read() {
        const lines = gunzipSync(readShared(base + entry.file))
          .toString()
          .trim()
          .split("\n");
        if (lines.length !== entry.count) throw new Error(`${entry.file} is incomplete`);
        return lines.map((line) => {
          const fields = line.split(" ").map(fromHex);
          const random = fields.length === 3 ? Number(fields[1]) : 0;
          return { input: fields[0]!, random, output: fields.at(-1)! };
        });
      },
    }),
  );
}

export function reportedFaults(): Observations[] {
  type Report = { kind: string; cases: (Entry & { input: string; expected: string })[] };
  return readSharedJson("conformance/reported-faults.json").flatMap(({ kind, cases }: Report) =>
    cases.map((entry) => ({
      title: `${kind}: ${entry.from} ${entry.input} to ${entry.to}`,
      cast: castOf(entry),
      read: () => [{ input: fromHex(entry.input), random: 0, output: fromHex(entry.expected) }],
    })),
  );
}

/** The observed result, except that any NaN stands for the NaN that the cast's options ask for. */
export function requiredResult(cast: Cast, input: bigint, random: number, output: bigint): bigint {
  const isNan = (code: bigint) => decode(cast.to, code).kind === "nan";
  if (!isNan(output)) return output;
  const ours = referenceCast(cast, input, random);
  return isNan(ours) ? ours : output;
}

export function fromHex(digits: string): bigint {
  return BigInt(`0x${digits}`);
}

interface Entry extends Partial<Pick<Cast, "rounding" | "overflow" | "randomBits">> {
  from: string;
  to: string;
  from_format?: Facts;
}

interface Facts {
  bits: number;
  signed: boolean;
  integer?: boolean;
  exponent_bits: number;
  mantissa_bits: number;
  bias: number;
  subnormals: boolean;
  specials: FloatFormat["nanEncoding"] | "neg-zero";
  zero_padding_bits?: number;
}

let knownFacts: Record<string, Facts> | undefined;

/** A format as the outside data describes it, not as this project's specs do. */
export function sharedFormat(name: string, ownFacts?: Facts): Format {
  knownFacts ??= readSharedJson("conformance/formats.json").formats;
  const facts = ownFacts ?? knownFacts![name]!;
  if (facts.integer) return { kind: "integer", name, bits: facts.bits, signed: facts.signed };
  return {
    kind: "float",
    name,
    exponentBits: facts.exponent_bits,
    mantissaBits: facts.mantissa_bits,
    nanEncoding: facts.specials === "neg-zero" ? "negative-zero" : facts.specials,
    signed: facts.signed,
    bias: facts.bias,
    hasZero: facts.subnormals,
    paddingBits: facts.zero_padding_bits ?? 0,
  };
}

export function castOf(entry: Entry): Cast {
  const cast = defaultCast(sharedFormat(entry.from, entry.from_format), sharedFormat(entry.to));
  const {
    rounding = cast.rounding,
    overflow = cast.overflow,
    randomBits = cast.randomBits,
  } = entry;
  return { ...cast, rounding, overflow, randomBits };
}
