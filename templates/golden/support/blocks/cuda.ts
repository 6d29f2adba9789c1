/** Runs the record formats of a generated CUDA header, and uses them in device code. */
import { cudaRunner } from "../cuda.ts";
import { serverSource, type Program, type Routines } from "../jobs.ts";
import { noise } from "../random.ts";
import { readerName, verifyReader } from "../readers.ts";
import { VALUE_BYTES } from "../stored.ts";
import { has, type Suite } from "../suite.ts";
import { rowOf, tileTrials, trialsOf, verifyBlocks, wordOrder } from "./subject.ts";
import type { BlockCase, BlockFormat, BlockSubject } from "./subject.ts";

const PRELUDE = `
enum { count_of, tensor_scale_of, finds_scale_of, seed_of, start_of };

// Calls a decoder on each block.
template <class Decode> static void each_block(const Job& job, unsigned size, unsigned scale_bytes, unsigned element_bytes, bool is_interleaved, Decode decode) {
  const unsigned gap = is_interleaved ? scale_bytes : 0;
  for (Wide block = 0; block * size < job.number[count_of]; block++) {
    const unsigned char* elements = job.src(!is_interleaved) + block * (gap + element_bytes) + gap;
    unsigned scale = 0;
    std::memcpy(&scale, is_interleaved ? elements - gap : job.src(0) + block * scale_bytes, scale_bytes);
    decode(elements, scale, [&](int index, const float& value) {
      const Wide at = block * size + index;
      if (index >= 0 && at < job.number[count_of]) std::memcpy(job.dst(0) + 4 * at, &value, 4);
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

const TENSOR_SCALE = "low_bytes<float>(job.number[tensor_scale_of])";

type Routine = [label: string, body: string];
type Kind = Pick<BlockCase, "direction" | "format">;

/** Calls an array function, or launches its kernel. */
function arrayRoutine(block: BlockFormat, { direction, format }: Kind, launches: boolean): Routine {
  const kind = `<tested::value_format::${format}>`;
  const isQuantize = direction === "quantize";
  const values = `job.${isQuantize ? "src" : "dst"}<tested::value_type${kind}>(0)`;
  const stored = (block.interleaved ? [0] : [0, 1]).map(
    (at) => `job.${isQuantize ? "dst" : "src"}(${at})`,
  );
  const args = [
    ...(isQuantize ? [values, ...stored] : [...stored, values]),
    "job.number[count_of]",
    // A kernel takes its scale by value or by address, so each direction tries one.
    ...(block.hasTensorScale ? [launches && isQuantize ? "&scale" : "scale"] : []),
    ...(launches ? ["stream"] : []),
    ...(isQuantize && block.stochastic
      ? ["unsigned(job.number[seed_of])", "job.number[start_of]"]
      : []),
  ];
  const label = `${block.name}_${direction}${launches ? "_launch" : ""}${kind}`;
  const call = `${launches ? "launched" : ""}(tested::${label}(${args.join(", ")}));`;
  if (!block.hasTensorScale) return [label, call];
  const search = launches
    ? `launched(tested::${block.name}_amax_launch${kind}(${values}, job.number[count_of], &scale, stream))`
    : `scale = tested::${block.name}_amax${kind}(${values}, job.number[count_of])`;
  const finding = `if (job.number[finds_scale_of]) ${search}, scale = tested::${block.name}_tensor_scale(scale);`;
  return [label, `float scale = ${TENSOR_SCALE};\n${isQuantize ? finding : ""}\n${call}`];
}

function scaleArguments(block: BlockFormat, scale: string, tensorScale: string): string {
  return (block.scaleBytes ? `, ${scale}` : "") + (block.hasTensorScale ? `, ${tensorScale}` : "");
}

function decoderRoutines(block: BlockFormat): Routine[] {
  const { name, size, scaleBytes, elementBytes, interleaved = false } = block;
  const scales = scaleArguments(block, "scale", TENSOR_SCALE);
  // A shorthand's header states its layout, and the decoders are run by what it says.
  const layout = scaleBytes
    ? ["size", "scale_bytes", "element_bytes", "is_interleaved"].map(
        (fact) => `tested::${name}_block::${fact}`,
      )
    : [size, scaleBytes, elementBytes, interleaved];
  const decoder = (unit: string, statements: string): Routine => [
    `${name}_decode_${unit}`,
    `each_block(job, ${layout.join(", ")}, [&](auto bytes, [[maybe_unused]] unsigned scale, auto put) {
  ${statements}
});`,
  ];
  const order = wordOrder(block);
  const perWord = 32 / block.elementBits!;
  const whole = `const auto values = tested::${name}_decode_block(bytes${scales});
  for (int at = 0; at < ${size}; at++) put(at, values[at]);`;
  const byWords = `static const int order[] = {${order?.join(", ")}};
  for (int word = 0; word * 4 < ${elementBytes}; word++) {
    const auto values = tested::${name}_decode_word(word_at(bytes, 4 * word, ${elementBytes})${scales});
    for (int at = 0; at < ${perWord}; at++) put(order[word * ${perWord} + at], values[at]);
  }`;
  return [decoder("block", whole), ...(order ? [decoder("word", byWords)] : [])];
}

function readerRoutine(block: BlockFormat, { format }: Kind): Routine {
  const label = readerName(block.name, format);
  const stored = block.interleaved ? "job.src(0)" : "job.src(0), job.src(1)";
  const body = `for (unsigned run = 0; run < job.number[count_of] / 32; run++) {
  const auto values = tested::${label}(${stored}, run${block.hasTensorScale ? `, ${TENSOR_SCALE}` : ""});
  std::memcpy(job.dst(0) + run * sizeof values, &values, sizeof values);
}`;
  return [label, body];
}

/** Quantises each block from a copy that zeros fill. */
function writerRoutine(block: BlockFormat, { format }: Kind): Routine {
  const { name, size, scaleBytes, elementBytes, interleaved } = block;
  const label = `${name}_encode_block<tested::value_format::${format}>`;
  const args = [
    "values",
    ...(block.hasTensorScale ? [TENSOR_SCALE] : []),
    ...(block.stochastic ? ["unsigned(job.number[seed_of])", "job.number[start_of] + first"] : []),
  ];
  const [scale, elements] = interleaved
    ? [0, scaleBytes].map((start) => `job.dst(0) + block * ${scaleBytes + elementBytes} + ${start}`)
    : [`job.dst(0) + block * ${scaleBytes}`, `job.dst(1) + block * ${elementBytes}`];
  const bytes = VALUE_BYTES[format];
  const body = `for (Wide block = 0, first = 0; first < job.number[count_of]; block++, first += ${size}) {
  tested::vec<${format === "f32" ? `float, ${size}` : `unsigned, ${Math.ceil(size / 2)}`}> values = {};
  const Wide left = job.number[count_of] - first;
  std::memcpy(&values, job.src(0) + first * ${bytes}, (left < ${size} ? left : ${size}) * ${bytes});
  const auto codes = tested::${label}(${args.join(", ")});
  ${scaleBytes ? `std::memcpy(${scale}, &codes.scale, ${scaleBytes});` : ""}
  std::memcpy(${elements}, &codes${scaleBytes ? ".elements" : ""}, ${elementBytes});
}`;
  return [label, body];
}

function isRead(block: BlockFormat, { direction }: Kind): boolean {
  return direction === "dequantize" && has(block, "reader");
}

function routinesFor(block: BlockFormat, kind: Kind, launches: boolean): Routine[] {
  return [
    ...(has(block, kind.direction) ? [arrayRoutine(block, kind, launches)] : []),
    ...(isRead(block, kind) && kind.format === "f32" ? decoderRoutines(block) : []),
    ...(kind.direction === "quantize" ? [writerRoutine(block, kind)] : []),
  ];
}

function routines({ subjects }: Suite<BlockSubject>, launches: boolean): Routines {
  const bodies = subjects.flatMap((block) =>
    block
      .cases()
      .flatMap((trial) => [
        ...routinesFor(block, trial, launches),
        ...(isRead(block, trial) ? [readerRoutine(block, trial)] : []),
      ]),
  );
  return { prelude: PRELUDE, bodies: new Map(bodies) };
}

async function check(
  program: Program,
  block: BlockFormat,
  trial: BlockCase,
  routine: string,
): Promise<void> {
  const { count, format, findsScale = false, seed = 0, startIndex = 0, tensorScale = 1 } = trial;
  const [scaleBits] = new Uint32Array(Float32Array.of(tensorScale).buffer);
  const values = [{ bytes: trial.values, entry: VALUE_BYTES[format] }];
  const stored = trial.stored.map((bytes) => ({ bytes, entry: 1 }));
  const [sources, results] = trial.direction === "quantize" ? [values, stored] : [stored, values];
  const outcomes = await program.run({
    routine,
    numbers: [count, scaleBits!, findsScale, seed, startIndex],
    sources,
    destinations: results.map(({ bytes, entry }) => ({ bytes: noise(bytes.length), entry })),
  });
  for (const arrays of outcomes) verifyBlocks(block, trial, routine, arrays);
}

async function checkReader(program: Program, block: BlockFormat, trial: BlockCase): Promise<void> {
  const [routine, row] = [readerName(block.name, trial.format), rowOf(trial)];
  const [scaleBits] = new Uint32Array(Float32Array.of(trial.tensorScale ?? 1).buffer);
  const outcomes = await program.run({
    routine,
    numbers: [trial.count, scaleBits!],
    sources: trial.stored.map((bytes) => ({ bytes })),
    destinations: [{ bytes: noise(row.cols * VALUE_BYTES[trial.format]) }],
  });
  for (const [actual] of outcomes) verifyReader(routine, trial, row, actual!);
}

/** Launches each format's kernels, and uses its decoder in device code. */
function deviceProgram(suite: Suite<BlockSubject>): string {
  const kernels = suite.subjects
    .filter((block) => has(block, "reader"))
    .map(
      (
        block,
      ) => `__global__ void golden_use_${block.name}(const unsigned char* bytes, float* value) {
  *value = tested::${block.name}_decode_block(bytes${scaleArguments(block, "bytes[0]", "*value")})[0];
  *value += tested::${block.name}_read_x32(bytes${block.interleaved ? "" : ", bytes"}, threadIdx.x)[0];
}`,
    );
  const kinds: Kind[] = [
    { direction: "quantize", format: "bf16" },
    { direction: "dequantize", format: "f32" },
  ];
  const launches = suite.subjects.flatMap((block) =>
    kinds.flatMap((kind) => (has(block, kind.direction) ? [arrayRoutine(block, kind, true)] : [])),
  );
  return serverSource(suite, {
    prelude: [PRELUDE, ...kernels].join("\n"),
    bodies: new Map(launches),
  });
}

export const cuda = cudaRunner({
  routines,
  session: (program, launches, { hasOddFloats }) => ({
    async check(block: BlockSubject) {
      const given = block.cases().length;
      const trials = [...trialsOf(block), ...(launches ? tileTrials(block) : [])];
      for (const [at, trial] of trials.entries()) {
        // The added cases are for the functions on arrays.
        const isAdded = at >= given;
        for (const [label] of routinesFor(block, trial, launches)) {
          if (!isAdded || !label.startsWith(`${block.name}_encode_block<`))
            await check(program, block, trial, label);
        }
        if (!isAdded && !hasOddFloats && isRead(block, trial))
          await checkReader(program, block, trial);
      }
    },
  }),
  deviceProgram,
});
