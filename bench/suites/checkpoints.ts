/** How the time and memory of examples/node/dequantize.ts grow with a checkpoint. */
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { layOut } from "../../examples/node/layout.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { randomWords } from "../../templates/golden/support/random.ts";
import { nodeCommand, workerPath } from "../harness/entries.ts";
import { ggufHeader } from "../harness/gguf.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

interface Cost {
  readonly startUp: number;
  readonly seconds: number;
  readonly memory: number;
}

type Writer = (folder: string, times: number) => void;

const [ROWS, COLS] = [8192, 4096];
const RUNS = 3;

/** Read as f16, any two of these bytes are a normal number. */
const FILLING = Uint8Array.from(randomWords(1, 0, 1 << 20), (word) => 0x10 + (word % 0x30));

function writeFilled(path: string, header: Uint8Array, dataBytes: number): void {
  writeFileSync(path, header);
  for (let left = dataBytes; left > 0; left -= FILLING.length) {
    appendFileSync(path, FILLING.subarray(0, left));
  }
}

function writeQ4K(folder: string, count: number, rows: number): void {
  const bytes = ((rows * COLS) / 256) * 144;
  const tensors = Array.from({ length: count }, (_, at) => {
    return { name: `w${at}`, type: 12, shape: [rows, COLS], offset: at * bytes };
  });
  writeFilled(join(folder, "model.gguf"), ggufHeader(tensors), count * bytes);
}

function writeAwq(folder: string, rows: number, cols: number): void {
  const groups = cols / 128;
  const parts = [
    { name: "w.qweight", dtype: "I32", shape: [cols, rows / 8], byteLength: (cols * rows) / 2 },
    { name: "w.qzeros", dtype: "I32", shape: [groups, rows / 8], byteLength: (groups * rows) / 2 },
    { name: "w.scales", dtype: "F16", shape: [groups, rows], byteLength: groups * rows * 2 },
  ];
  const { header, size } = layOut(parts, undefined);
  writeFilled(join(folder, "model.safetensors"), header, size - header.length);
  const config = { quantization_config: { quant_method: "awq", bits: 4, group_size: 128 } };
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
}

const CASES: Record<string, Writer> = {
  "GGUF Q4_K, more tensors": (folder, times) => writeQ4K(folder, 4 * times, ROWS / 4),
  "GGUF Q4_K, one tensor": (folder, times) => writeQ4K(folder, 1, ROWS * times),
  "AWQ, more rows": (folder, times) => writeAwq(folder, ROWS * times, COLS),
  "AWQ, longer rows": (folder, times) => writeAwq(folder, ROWS, COLS * times),
};

/** The sizes take turns and the fastest run counts, so that other work disturbs the ratio least. */
async function measure(folder: string, write: Writer): Promise<[Cost, Cost]> {
  const output = join(folder, "plain.safetensors");
  const models = [1, 10].map((times) => {
    const path = join(folder, `model${times}`);
    mkdirSync(path);
    write(path, times);
    return { path, costs: [] as Cost[] };
  });
  for (let turn = 0; turn < RUNS; turn++) {
    for (const { path, costs } of models) {
      const [node, ...args] = nodeCommand(workerPath("dequantize.ts"), [path, output]);
      costs.push(JSON.parse(String(await run(node!, args))) as Cost);
      rmSync(output);
    }
  }
  for (const { path } of models) rmSync(path, { recursive: true });
  const [small, large] = models.map(({ costs }) => costs.sort((a, b) => a.seconds - b.seconds)[0]);
  return [small!, large!];
}

export const suite: Suite = async (context) => {
  const rows: string[][] = [];
  for (const [title, write] of Object.entries(CASES).filter(([each]) => context.wantsCase(each))) {
    context.log(title);
    const [small, large] = await measure(context.folder, write);
    rows.push([
      title,
      `${rounded(small.startUp)} s`,
      `${rounded(small.seconds)} s, ${rounded(large.seconds)} s`,
      (large.seconds / small.seconds).toFixed(1),
      `${rounded(small.memory / 1e6)} MB, ${rounded(large.memory / 1e6)} MB`,
      (large.memory / small.memory).toFixed(2),
    ]);
  }
  const sizes = [1, 10].map((times) => rounded((times * ROWS * COLS) / 1e6)).join(" and ");
  const header = [
    `${sizes} million values to bf16`,
    "Start-up",
    "Time after it",
    "Ratio",
    "Peak memory",
    "Ratio",
  ];
  return rows.length > 0 ? [{ text: table(header, rows) }] : [];
};
