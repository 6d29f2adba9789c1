/** Runs the generated CUDA header of block formats on the host, and compiles it for the device. */
import { join } from "node:path";
import {
  elementBytes,
  verifyBlocks,
  wordOrder,
  type BlockBackend,
  type BlockCase,
  type BlockFormat,
  type BlockSubject,
  type BlockSuite,
} from "./cases.ts";
import { buildForHost } from "../cuda.ts";
import { run } from "../programs.ts";
import { noise } from "../random.ts";

/** Serves one job from standard input. Buffers are exact in size, so that a sanitizer sees overruns. */
const PRELUDE = `
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Header { unsigned long long runner, count, finds_scale, seed, start, sizes[3]; double scale; };
struct Job : Header { unsigned char* values; unsigned char* stored[2]; };

// Calls a decoder on each block, with its elements in a buffer of whole words.
template <class Block, class Decode> static void each_block(const Job& job, Decode decode) {
  const unsigned gap = Block::is_interleaved ? Block::scale_bytes : 0;
  for (unsigned long long block = 0; block * Block::size < job.count; block++) {
    const unsigned char* elements = job.stored[!gap] + block * (gap + Block::element_bytes) + gap;
    unsigned scale = 0, words[(Block::element_bytes + 3) / 4] = {};
    std::memcpy(&scale, gap ? elements - gap : job.stored[0] + block * Block::scale_bytes, Block::scale_bytes);
    std::memcpy(words, elements, Block::element_bytes);
    decode(elements, words, scale, [&](int index, const float& value) {
      const unsigned long long at = block * Block::size + index;
      if (index >= 0 && at < job.count) std::memcpy(job.values + 4 * at, &value, 4);
    });
  }
}
`;

const MAIN = `
int main() {
  Job job;
  if (std::fread(static_cast<Header*>(&job), sizeof(Header), 1, stdin) != 1) std::abort();
  unsigned char** buffers[] = {&job.values, &job.stored[0], &job.stored[1]};
  // The offsets keep SIMD code from counting on more alignment than the entries have.
  const int offsets[] = {4, 1, 1};
  for (int at = 0; at < 3; at++) {
    *buffers[at] = static_cast<unsigned char*>(std::malloc(offsets[at] + job.sizes[at])) + offsets[at];
    if (std::fread(*buffers[at], 1, job.sizes[at], stdin) != job.sizes[at]) std::abort();
  }
  runners[job.runner](job);
  for (int at = 0; at < 3; at++) {
    std::fwrite(*buffers[at], 1, job.sizes[at], stdout);
    std::free(*buffers[at] - offsets[at]);
  }
}
`;

interface Runner {
  readonly label: string;
  readonly serves: Pick<BlockCase, "direction" | "format">;
  readonly body: string;
}

function include({ stem, cudaNamespace }: BlockSuite): string {
  return `#include "${stem}.cuh"\nnamespace tested = ${cudaNamespace};`;
}

/** The call of an array function on a `job`. A `stream` makes it the kernel's. */
function arrayCall(
  block: BlockFormat,
  { direction, format }: Runner["serves"],
  stream?: string,
): string {
  const kind = `<tested::value_format::${format}>`;
  const values = `reinterpret_cast<tested::value_type${kind}*>(job.values)`;
  const stored = block.interleaved ? ["job.stored[0]"] : ["job.stored[0]", "job.stored[1]"];
  const found = `tested::${block.name}_tensor_scale(tested::${block.name}_amax${kind}(${values}, job.count))`;
  const isQuantize = direction === "quantize";
  const args = [
    ...(isQuantize ? [values, ...stored] : [...stored, values]),
    "job.count",
    ...(block.hasTensorScale ? [`job.finds_scale ? ${found} : float(job.scale)`] : []),
    ...(stream ? [stream] : []),
    ...(isQuantize && block.stochastic ? ["unsigned(job.seed)", "job.start"] : []),
  ];
  return `tested::${block.name}_${direction}${stream ? "_launch" : ""}${kind}(${args.join(", ")});`;
}

function runnersOf(block: BlockSubject): Runner[] {
  const { name, size } = block;
  const formats = new Set(block.cases().map(({ format }) => format));
  const arrays = (["quantize", "dequantize"] as const).flatMap((direction) =>
    [...formats].map((format) => ({
      label: `${name}_${direction}`,
      serves: { direction, format },
      body: arrayCall(block, { direction, format }),
    })),
  );
  const scales = `scale${block.hasTensorScale ? ", float(job.scale)" : ""}`;
  const decoder = (unit: string, statements: string): Runner => ({
    label: `${name}_decode_${unit}`,
    serves: { direction: "dequantize", format: "f32" },
    body: `each_block<tested::${name}_block>(job, [&](auto bytes, auto words, unsigned scale, auto put) {
      (void)bytes, (void)words;
      ${statements}
    });`,
  });
  const order = wordOrder(block);
  const perWord = 32 / block.elementBits;
  const whole = `const auto values = tested::${name}_decode_block(bytes, ${scales});
      for (int at = 0; at < ${size}; at++) put(at, values[at]);`;
  const byWords = `static const int order[] = {${order?.join(", ")}};
      for (int word = 0; word * 4 < ${elementBytes(block)}; word++) {
        const auto values = tested::${name}_decode_word(words[word], ${scales});
        for (int at = 0; at < ${perWord}; at++) put(order[word * ${perWord} + at], values[at]);
      }`;
  return [...arrays, decoder("block", whole), ...(order ? [decoder("word", byWords)] : [])];
}

export function blocksOnHost(name: string, title: string, flags: readonly string[]): BlockBackend {
  return {
    name,
    title,
    async open(suite) {
      const runners = suite.subjects.flatMap((block) =>
        runnersOf(block).map((each) => ({ ...each, block })),
      );
      const entries = runners.map(({ body }) => `  [](const Job& job) { ${body} },`);
      const table = `static void (*const runners[])(const Job&) = {\n${entries.join("\n")}\n};`;
      const source = [include(suite), PRELUDE, table, MAIN].join("\n");
      const program = await buildForHost(source, [...flags, "-I", join(suite.folder, "cuda")]);
      return {
        async check(format, trial) {
          for (const [index, { block, serves, label }] of runners.entries()) {
            const fits = serves.direction === trial.direction && serves.format === trial.format;
            if (block.name !== format.name || !fits) continue;
            verifyBlocks(format, trial, label, await runJob(program.path, index, trial));
          }
        },
        close: program.remove,
      };
    },
  };
}

async function runJob(program: string, runner: number, trial: BlockCase): Promise<Uint8Array[]> {
  const { count, findsScale = false, seed = 0, startIndex = 0, tensorScale = 1 } = trial;
  const isQuantize = trial.direction === "quantize";
  const buffers = [trial.values, trial.stored[0]!, trial.stored[1] ?? new Uint8Array()].map(
    (bytes, at) => (isQuantize === at > 0 ? noise(bytes.length) : bytes),
  );
  const header = BigUint64Array.from(
    [runner, count, findsScale, seed, startIndex, ...buffers.map(({ length }) => length)],
    BigInt,
  );
  const scale = Float64Array.of(tensorScale);
  const input = Buffer.concat([
    new Uint8Array(header.buffer),
    new Uint8Array(scale.buffer),
    ...buffers,
  ]);
  const output = await run(program, [], { input });
  let offset = 0;
  const [values, ...stored] = buffers.map(({ length }) =>
    output.subarray(offset, (offset += length)),
  );
  return isQuantize ? stored : [values!];
}

/** Launches each format's kernels, and uses its decoder in device code. */
export function blockDeviceProgram(suite: BlockSuite): string {
  const uses = suite.subjects.map(
    (block) => `
__global__ void golden_use_${block.name}(const unsigned char* bytes, float* value) {
  *value = tested::${block.name}_decode_block(bytes, bytes[0]${block.hasTensorScale ? ", *value" : ""})[1];
}
void golden_launch_${block.name}(const Job& job) {
  ${arrayCall(block, { direction: "quantize", format: "bf16" }, "nullptr")}
  ${arrayCall(block, { direction: "dequantize", format: "f32" }, "nullptr")}
}`,
  );
  return [include(suite), PRELUDE, ...uses, ""].join("\n");
}
