/** Runs the block formats of a generated CUDA header, and uses them in device code. */
import {
  elementBytes,
  VALUE_BYTES,
  verifyBlocks,
  wordOrder,
  type BlockBackend,
  type BlockCase,
  type BlockFormat,
  type BlockSubject,
  type BlockSuite,
} from "./cases.ts";
import {
  besideHeader,
  serverSource,
  start,
  wides,
  type Machine,
  type Program,
} from "../machines.ts";
import { noise } from "../random.ts";

const PRELUDE = `
struct Header { Wide runner, is_quantize, value_bytes, count, finds_scale, seed, start, sizes[3]; float scale, spare; };
struct Job : Header { unsigned char* values; unsigned char* stored[2]; };

// Calls a decoder on each block.
template <class Block, class Decode> static void each_block(const Job& job, Decode decode) {
  const unsigned gap = Block::is_interleaved ? Block::scale_bytes : 0;
  for (Wide block = 0; block * Block::size < job.count; block++) {
    const unsigned char* elements = job.stored[!gap] + block * (gap + Block::element_bytes) + gap;
    unsigned scale = 0;
    std::memcpy(&scale, gap ? elements - gap : job.stored[0] + block * Block::scale_bytes, Block::scale_bytes);
    decode(elements, scale, [&](int index, const float& value) {
      const Wide at = block * Block::size + index;
      if (index >= 0 && at < job.count) std::memcpy(job.values + 4 * at, &value, 4);
    });
  }
}

// Not from a local copy of the block, which GCC 12 misaligns when it is tuned for AVX-512 processors.
inline unsigned word_at(const unsigned char* bytes, unsigned first, unsigned length) {
  unsigned word = 0;
  for (unsigned at = first; at < first + 4 && at < length; at++) word |= unsigned{bytes[at]} << 8 * (at - first);
  return word;
}
`;

const ANSWER = `
static bool answer() {
  Job job;
  if (!receive<Header>(job)) return false;
  const Role of_values = job.is_quantize ? source : destination, of_stored = job.is_quantize ? destination : source;
  const Buffer values(job.sizes[0], of_values, unsigned(job.value_bytes)), first(job.sizes[1], of_stored, 1),
      second(job.sizes[2], of_stored, 1);
  job.values = values.as(), job.stored[0] = first.as(), job.stored[1] = second.as();
  runners[job.runner](job);
  values.send(), first.send(), second.send();
  return true;
}
`;

interface Runner {
  readonly label: string;
  readonly serves: Pick<BlockCase, "direction" | "format">;
  readonly body: string;
}

/** Calls an array function on a `job`, or launches its kernel. */
function arrayCall(
  block: BlockFormat,
  { direction, format }: Runner["serves"],
  launches: boolean,
): string {
  const kind = `<tested::value_format::${format}>`;
  const values = `reinterpret_cast<tested::value_type${kind}*>(job.values)`;
  const stored = block.interleaved ? ["job.stored[0]"] : ["job.stored[0]", "job.stored[1]"];
  const isQuantize = direction === "quantize";
  // A kernel takes its scale by value or by address, so each direction tries one.
  const scale = launches && isQuantize ? "&scale" : "scale";
  const args = [
    ...(isQuantize ? [values, ...stored] : [...stored, values]),
    "job.count",
    ...(block.hasTensorScale ? [scale] : []),
    ...(launches ? ["stream"] : []),
    ...(isQuantize && block.stochastic ? ["unsigned(job.seed)", "job.start"] : []),
  ];
  const call = launches
    ? `launched(tested::${block.name}_${direction}_launch${kind}(${args.join(", ")}));`
    : `tested::${block.name}_${direction}${kind}(${args.join(", ")});`;
  if (!block.hasTensorScale) return call;
  const search = launches
    ? `launched(tested::${block.name}_amax_launch${kind}(${values}, job.count, &scale, stream))`
    : `scale = tested::${block.name}_amax${kind}(${values}, job.count)`;
  return `float scale = job.scale;
    if (job.finds_scale) ${search}, scale = tested::${block.name}_tensor_scale(scale);
    ${call}`;
}

function runnersOf(block: BlockSubject, launches: boolean): Runner[] {
  const { name, size } = block;
  const formats = new Set(block.cases().map(({ format }) => format));
  const arrays = (["quantize", "dequantize"] as const).flatMap((direction) =>
    [...formats].map((format) => ({
      label: `${name}_${direction}${launches ? "_launch" : ""}`,
      serves: { direction, format },
      body: arrayCall(block, { direction, format }, launches),
    })),
  );
  const scales = `scale${block.hasTensorScale ? ", job.scale" : ""}`;
  const decoder = (unit: string, statements: string): Runner => ({
    label: `${name}_decode_${unit}`,
    serves: { direction: "dequantize", format: "f32" },
    body: `each_block<tested::${name}_block>(job, [&](auto bytes, unsigned scale, auto put) {
      ${statements}
    });`,
  });
  const order = wordOrder(block);
  const perWord = 32 / block.elementBits;
  const whole = `const auto values = tested::${name}_decode_block(bytes, ${scales});
      for (int at = 0; at < ${size}; at++) put(at, values[at]);`;
  const byWords = `static const int order[] = {${order?.join(", ")}};
      for (int word = 0; word * 4 < ${elementBytes(block)}; word++) {
        const auto values = tested::${name}_decode_word(word_at(bytes, 4 * word, ${elementBytes(block)}), ${scales});
        for (int at = 0; at < ${perWord}; at++) put(order[word * ${perWord} + at], values[at]);
      }`;
  return [...arrays, decoder("block", whole), ...(order ? [decoder("word", byWords)] : [])];
}

export function blocksOn(machine: Machine): BlockBackend {
  return {
    ...machine,
    async open(suite) {
      const runners = suite.subjects.flatMap((block) =>
        runnersOf(block, machine.launches === true).map((each) => ({ ...each, block })),
      );
      const entries = runners.map(({ body }) => `  [](const Job& job) { ${body} },`);
      const table = `static void (*const runners[])(const Job&) = {\n${entries.join("\n")}\n};`;
      const program = await start(machine, suite, serverSource(suite, PRELUDE + table + ANSWER));
      return {
        async check(format, trial) {
          for (const [index, { block, serves, label }] of runners.entries()) {
            const fits = serves.direction === trial.direction && serves.format === trial.format;
            if (block.name !== format.name || !fits) continue;
            for (const results of await runJob(program, index, trial)) {
              verifyBlocks(format, trial, label, results);
            }
          }
        },
        close: program.close,
      };
    },
  };
}

/** The arrays that were written, for each distinct reply. */
async function runJob(program: Program, runner: number, trial: BlockCase): Promise<Uint8Array[][]> {
  const { count, format, findsScale = false, seed = 0, startIndex = 0, tensorScale = 1 } = trial;
  const isQuantize = trial.direction === "quantize";
  const buffers = [trial.values, trial.stored[0]!, trial.stored[1] ?? new Uint8Array()].map(
    (bytes, at) => (isQuantize === at > 0 ? noise(bytes.length) : bytes),
  );
  const sizes = buffers.map(({ length }) => length);
  const header = [
    wides(runner, isQuantize, VALUE_BYTES[format], count, findsScale, seed, startIndex, ...sizes),
    new Uint8Array(Float32Array.of(tensorScale, 0).buffer),
  ];
  const total = sizes.reduce((sum, size) => sum + size);
  return (await program.ask([...header, ...buffers], total)).map((reply) => {
    let offset = 0;
    const [values, ...stored] = sizes.map((size) => reply.subarray(offset, (offset += size)));
    return isQuantize ? stored : [values!];
  });
}

/** Launches each format's kernels, and uses its decoder in device code. */
export function blockDeviceProgram(suite: BlockSuite): string {
  const uses = suite.subjects.map(
    (block) => `
__global__ void golden_use_${block.name}(const unsigned char* bytes, float* value) {
  *value = tested::${block.name}_decode_block(bytes, bytes[0]${block.hasTensorScale ? ", *value" : ""})[1];
}
void golden_launch_${block.name}(const Job& job, cudaStream_t stream, void (*launched)(cudaError_t)) {
  { ${arrayCall(block, { direction: "quantize", format: "bf16" }, true)} }
  { ${arrayCall(block, { direction: "dequantize", format: "f32" }, true)} }
}`,
  );
  return besideHeader(suite, [PRELUDE, ...uses].join("\n"));
}
