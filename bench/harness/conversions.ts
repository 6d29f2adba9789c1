/** Generates the conversions to time, and makes checked tasks of them. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { generate, loadSpecs, type Conversion } from "../../generator/index.ts";
import { camelCase } from "../../generator/model/names.ts";
import { byteLength, storageOf, type Storage } from "../../generator/model/storage.ts";
import { randomWord, referenceCast, unpackCodes } from "../../generator/reference/index.ts";
import { ARRAY_TYPES, bytesOf } from "../../templates/golden/support/modules.ts";
import type { Task } from "./contest.ts";

/** Short enough that every element goes through the scalar function. */
const SLICE = 64;
const REFERENCE_COUNT = 1024;

export type Elements = ArrayBufferView & { subarray(start: number, end: number): Elements };
export type ArrayFunction = (src: Elements, dst?: Elements, options?: object) => Elements;

export interface Generated {
  /** Holds ts/timed.ts, cuda/timed.cuh and sides.json. */
  readonly folder: string;
  readonly conversions: readonly Conversion[];
  readonly exports: Readonly<Record<string, ArrayFunction>>;
}

export interface Sides {
  readonly from: Storage;
  readonly to: Storage;
}

export function sidesOf({ from, to, packing }: Conversion): Sides {
  return { from: storageOf(from, packing.from), to: storageOf(to, packing.to) };
}

export async function generateInto(folder: string, spec: object): Promise<Generated> {
  const sources = [{ path: "timed.json", text: JSON.stringify(spec) }];
  const { conversions } = loadSpecs(sources)[0]!;
  const files = await generate(sources, { targets: ["ts", "cuda"], tests: false });
  const sides = conversions.map((conversion) => [conversion.name, sidesOf(conversion)]);
  files.set("sides.json", JSON.stringify(Object.fromEntries(sides)));
  files.set("package.json", JSON.stringify({ type: "module" }));
  for (const [path, content] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  const url = pathToFileURL(join(folder, "ts/timed.ts")).href;
  return { folder, conversions, exports: (await import(url)) as Generated["exports"] };
}

/** Expects the scalar function's results, the first of which must be the reference's too. */
export function taskOf(
  generated: Pick<Generated, "exports">,
  conversion: Conversion,
  src: Elements,
  repeats = 1,
): Task {
  const { from, to } = sidesOf(conversion);
  const count = (8 * src.byteLength) / from.storedBits;
  const entry = (side: Storage, index: number): number => (index * side.storedBits) / side.unitBits;
  const dst = new ARRAY_TYPES[to.unitType](entry(to, count));
  const convert = generated.exports[`${camelCase(conversion.name)}Array`]!;
  for (let startIndex = 0; startIndex < count; startIndex += SLICE) {
    const slice = (array: Elements, side: Storage): Elements =>
      array.subarray(entry(side, startIndex), entry(side, startIndex + SLICE));
    convert(slice(src, from), slice(dst, to), { startIndex });
  }

  const head = (array: Elements, side: Storage): bigint[] =>
    unpackCodes(side, bytesOf(array).slice(0, byteLength(side, REFERENCE_COUNT)), REFERENCE_COUNT);
  const results = head(dst, to);
  for (const [at, code] of head(src, from).entries()) {
    if (results[at] !== referenceCast(conversion, code, randomWord(0, BigInt(at)))) {
      throw new Error(`${conversion.name} differs from the reference on 0x${code.toString(16)}`);
    }
  }
  const { name } = conversion;
  return { name, count: count * repeats, repeats, src: bytesOf(src), expected: bytesOf(dst) };
}
