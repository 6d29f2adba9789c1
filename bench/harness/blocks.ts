/** Generates the block formats to time, and makes contestants and checked tasks of them. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quantizeCase } from "../../generator/emit/golden/shorthand-cases.ts";
import { loadSpecs } from "../../generator/index.ts";
import { geometryOf, hasTensorScale, type Block } from "../../generator/model/block.ts";
import { isShorthand } from "../../generator/model/formula/shorthand.ts";
import { camelCase } from "../../generator/model/names.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import type { Entry, Task } from "./contest.ts";
import { generateInto } from "./conversions.ts";
import { gaussian } from "./data.ts";
import { nodeCommand, workerPath } from "./entries.ts";
import * as tools from "./tools.ts";

export const BLOCK_FORMATS = [
  "mxfp4",
  "mxfp8_e4m3",
  "nvfp4",
  "gguf_mxfp4",
  "gguf_q4_0",
  "gguf_q8_0",
];
const COUNT = 2 ** 20;
/** The reference is slow, so it judges only the first values. */
const REFERENCE_COUNT = 1024;

type Stored = Uint8Array | { scales: Uint8Array; elements: Uint8Array };
type Call<Result> = (input: unknown, options?: object) => Result;

export function blockEntries(folder: string): Entry[] {
  const javascript = (name: string, kind: string): Entry => ({
    name,
    about: kind,
    command: () => nodeCommand(workerPath("blocks.ts"), [kind, folder]),
  });
  const host = (name: string, program: string, flags: string[]): Entry => {
    if (flags.includes("-mavx2") && !tools.hasAvx2()) return { name, about: "needs AVX2" };
    const args = ["-std=c++17", "-O3", ...flags, `-I${folder}`, workerPath("blocks.cpp")];
    const path = join(folder, program);
    return {
      name,
      about: flags.join(" "),
      command: () => run(tools.COMPILER, [...args, "-o", path]).then(() => [path]),
    };
  };
  const python = tools.pythonWith("gguf");
  return [
    javascript("JS copy", "copy"),
    javascript("TypeScript", "ours"),
    javascript("Plain JS", "plain"),
    host("memcpy", "copy", ["-DTIME_COPY"]),
    host("C++, AVX2", "avx2", ["-mavx2", "-mf16c"]),
    host("C++, portable", "portable", []),
    python
      ? {
          name: "gguf-py",
          about: python.version,
          command: () => [python.path, workerPath("blocks.py")],
        }
      : {
          name: "gguf-py",
          about: "needs Python with gguf; `npm run bench -- --install` fetches it",
        },
  ];
}

/** Expects the plain JS results. Scales that lie apart come before the elements. */
function tasksOf(
  block: Block,
  exports: Readonly<Record<string, unknown>>,
  values: Float32Array,
): Task[] {
  const call =
    <Result>(end: string): Call<Result> =>
    (...args) =>
      withWebAssembly(undefined, () =>
        (exports[camelCase(block.name) + end] as Call<Result>)(...args),
      );
  const joined = (stored: Stored): Uint8Array =>
    Buffer.concat(stored instanceof Uint8Array ? [stored] : [stored.scales, stored.elements]);

  const head = quantizeCase(block, values.subarray(0, REFERENCE_COUNT));
  const options = { tensorScale: head.tensorScale };
  const given = joined(call<Stored>("Quantize")(values.subarray(0, REFERENCE_COUNT), options));
  if (Buffer.compare(given, Buffer.concat(head.stored)) !== 0)
    throw new Error(`${block.name} differs from the reference`);

  const stored = call<Stored>("Quantize")(values, hasTensorScale(block) ? { tensorScale: 1 } : {});
  const decoded = call<Float32Array>("Dequantize")(stored);
  const sizes = { count: COUNT, repeats: 1 };
  return [
    { ...sizes, name: `${block.name}_quantize`, src: bytesOf(values), expected: joined(stored) },
    { ...sizes, name: `${block.name}_dequantize`, src: joined(stored), expected: bytesOf(decoded) },
  ];
}

function describeTo(folder: string, blocks: readonly Block[]): void {
  const scaleBytes = (block: Block): number =>
    block.layout === "interleaved" ? 0 : (COUNT / block.size) * geometryOf(block).scaleBytes;
  const facts = blocks.map((block) => [
    block.name,
    { scaleBytes: scaleBytes(block), hasTensorScale: hasTensorScale(block) },
  ]);
  writeFileSync(join(folder, "blocks.json"), JSON.stringify(Object.fromEntries(facts)));
  writeFileSync(join(folder, "tasks.inc"), blocks.map(({ name }) => `TASK(${name})\n`).join(""));
}

/** Writes the formats' code into a folder, with what the workers need to know of them. */
export async function prepareBlocks(folder: string, names: readonly string[]): Promise<Task[]> {
  const spec = { blocks: names };
  const [loaded] = loadSpecs([{ path: "timed.json", text: JSON.stringify(spec) }]);
  const blocks = loaded!.blocks.filter(isShorthand);
  const { exports } = await generateInto(folder, spec);
  describeTo(folder, blocks);
  const values = Float32Array.from(gaussian(COUNT, 1));
  return blocks.flatMap((block) => tasksOf(block, exports, values));
}
