/** A spec's blocks in CUDA and host C++. */
import { tensorScaleProgram } from "../../algorithms/blocks/index.ts";
import { hasTensorScale, type Block } from "../../model/block.ts";
import { snakeCase } from "../../model/names.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import { arrayPiece } from "../cuda/array.ts";
import { amaxSupport, floatSupport } from "../cuda/float.ts";
import { scalarPiece } from "../cuda/functions.ts";
import { codesSupport, kernelSupport, randomSupport, supportBlock } from "../cuda/support.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { parametersOf, planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { avx2Magnitudes, avx2Steps } from "./avx2.ts";
import { factsOf, HALF_CONVERSIONS, HALF_FORMATS, stepsOf } from "./plan.ts";
import { hasWordDecoder, wordCodes } from "./words.ts";

/** Every format's steps take the same parameters, so that one loop serves them all. */
const ARITIES = { scale: 2, multiplier: 2, encode: 3, factor: 2, decode: 2, offset: 1 };

function stepFunctions(block: Block): object[] {
  const onDevice = stepsOf(block, { strategy: "float", multiplies: true });
  return stepsOf(block, { strategy: "integer", multiplies: false }).map((step, index) => {
    const programs = [step.program, onDevice[index]!.program];
    const [host, device] = programs.map(printCuda);
    const parameters = Array.from({ length: ARITIES[step.step] }, (_, at) => {
      const used = programs.map((each) => parametersOf(each)[at]).filter((each) => each?.isUsed);
      const attribute = used.length === 1 ? "[[maybe_unused]] " : "";
      return used[0] ? `${attribute}unsigned ${snakeCase(used[0].name)}` : "unsigned";
    });
    const differs = JSON.stringify(host) !== JSON.stringify(device);
    return { ...step, parameters, host, device: differs && device };
  });
}

/** The parts of the array functions' signatures and calls that vary with the format. */
function signatures(block: Block): object {
  const { isInterleaved, isStochastic, hasTensorScale, scaleBytes, elementBytes } = factsOf(block);
  const buffers = isInterleaved ? ["blocks"] : ["scales", "elements"];
  const bytes = (count: number): string => `${count} ${count === 1 ? "byte" : "bytes"}`;
  return {
    written: buffers.map((name) => `unsigned char* ${name}`).join(", "),
    read: buffers.map((name) => `const unsigned char* ${name}`).join(", "),
    places: isInterleaved ? "blocks, blocks" : "scales, elements",
    sizes: isInterleaved
      ? bytes(scaleBytes + elementBytes)
      : `${bytes(scaleBytes)} of \`scales\` and ${elementBytes} of \`elements\``,
    scaleParameter: hasTensorScale ? ", float tensor_scale" : "",
    launchParameter: hasTensorScale ? ", scale_source tensor_scale" : "",
    scaleValue: hasTensorScale ? "tensor_scale" : "1.0f",
    scaleBits: hasTensorScale ? "detail::bit_cast<unsigned>(tensor_scale)" : "0u",
    randomParameters: isStochastic ? ", unsigned seed = 0, unsigned long long start_index = 0" : "",
    randomArguments: isStochastic ? ", seed, start_index" : ", 0u, 0u",
  };
}

function sharedSupport(options: EmitOptions): string[] {
  const converters = HALF_CONVERSIONS.map(planOf).flatMap((plan) => [
    scalarPiece(plan, options, false),
    arrayPiece(plan, options),
  ]);
  return [
    ...floatSupport(options),
    codesSupport(options),
    randomSupport(options),
    ...converters.flatMap(({ support }) => support ?? []),
    supportBlock("blocks/cuda-support", options, {
      converters: converters.map(({ code }) => code),
      formats: HALF_FORMATS,
      magnitudes: avx2Magnitudes(),
    }),
    kernelSupport(options),
    supportBlock("blocks/cuda-kernels", options),
  ];
}

function blockPiece(block: Block, options: EmitOptions): Piece {
  const code = render("blocks/cuda", {
    ...factsOf(block),
    ...signatures(block),
    name: block.name,
    steps: stepFunctions(block),
    avx2: avx2Steps(block),
    tensorScale: hasTensorScale(block) && printCuda(tensorScaleProgram(block)),
    word: hasWordDecoder(block) && wordCodes(block, printCuda),
  });
  const amax = hasTensorScale(block) ? amaxSupport(options) : [];
  return { code, support: [...sharedSupport(options), ...amax] };
}

function blockNames(block: Block): Name[] {
  const arrays = ["quantize", "dequantize", ...(hasTensorScale(block) ? ["amax"] : [])];
  const ends = [
    "block",
    ...(hasTensorScale(block) ? ["tensor_scale"] : []),
    ...(hasWordDecoder(block) ? ["decode_word"] : []),
    "decode_block",
    ...arrays.flatMap((end) => [end, `${end}_launch`]),
  ];
  const names = ends.map((end) => `${block.name}_${end}`);
  return named("public", names, block);
}

export const cudaBlocks: Feature = {
  // Any header may be included beside one that has blocks.
  names: ({ blocks }) => [
    ...named("file", ["value_format", "value_type", "scale_source"]),
    ...blocks.flatMap(blockNames),
  ],
  pieces: ({ blocks }, options) => blocks.map((block) => () => blockPiece(block, options)),
};
