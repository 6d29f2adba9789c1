/** Quantising to block formats and back, beside a copy and gguf-py. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { quantizeCase } from "../../generator/emit/golden/block-cases.ts";
import { loadSpecs } from "../../generator/index.ts";
import { geometryOf, hasTensorScale, type Block } from "../../generator/model/block.ts";
import { camelCase } from "../../generator/model/names.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { bytesOf } from "../../templates/golden/support/typescript.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { bestOfPasses, withContest, type Entry, type Task } from "../harness/contest.ts";
import { generateInto } from "../harness/conversions.ts";
import { gaussian } from "../harness/data.ts";
import { nodeCommand, workerPath } from "../harness/entries.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";
import * as tools from "../harness/tools.ts";

const FORMATS = ["mxfp4", "mxfp8_e4m3", "nvfp4", "gguf_mxfp4", "gguf_q4_0", "gguf_q8_0"];
const COUNT = 2 ** 20;
/** The reference is slow, so it judges only the first values. */
const REFERENCE_COUNT = 1024;

type Stored = Uint8Array | { scales: Uint8Array; elements: Uint8Array };
type Call<Result> = (input: unknown, options?: object) => Result;

function entriesIn(folder: string): Entry[] {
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

export const suite: Suite = async (context) => {
  const spec = { blocks: FORMATS.filter((name) => context.wantsCase(name)) };
  if (spec.blocks.length === 0) return [];
  const { blocks } = loadSpecs([{ path: "timed.json", text: JSON.stringify(spec) }])[0]!;
  const { folder, exports } = await generateInto(context.folder, spec);
  describeTo(folder, blocks);
  const entries = entriesIn(folder);
  const values = Float32Array.from(gaussian(COUNT, 1));

  const rows = await withContest(context, entries, async (race) => {
    const lines: string[][] = [];
    const tasks = blocks.flatMap((block) => tasksOf(block, exports, values));
    const best = await bestOfPasses(tasks, (task) => {
      context.log(task.name);
      return race(task);
    });
    for (const [task, times] of best) {
      const ratio = (a: string, b: string): string =>
        times.has(a) && times.has(b) ? rounded(times.get(a)! / times.get(b)!) : "";
      lines.push([
        task.name.replace(/_(de)?quantize$/, (end) => `, ${end.slice(1)}`),
        rounded(times.get("TypeScript")),
        ratio("TypeScript", "JS copy"),
        ratio("gguf-py", "TypeScript"),
        rounded(times.get("C++, AVX2")),
        ratio("C++, AVX2", "memcpy"),
        ratio("C++, portable", "memcpy"),
      ]);
    }
    return lines;
  });
  const header = [
    "Task",
    "TypeScript, ns",
    "times a copy",
    "speed over gguf-py",
    "C++ AVX2, ns",
    "times memcpy",
    "portable, times memcpy",
  ];
  return [{ name: "blocks", text: `${table(header, rows)}\n\ngguf-py: ${entries.at(-1)!.about}.` }];
};
