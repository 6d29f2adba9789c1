/** A spec's blocks as WebGPU kernels, with the functions that dispatch them. */
import { WORD_BITS } from "../../ir/node.ts";
import { hasTensorScale, type Block } from "../../model/block.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { scalarFunctions } from "../typescript/scalar.ts";
import { supportNames } from "../typescript/support.ts";
import {
  kernelConstant,
  kernelPiece,
  shaderNames,
  wgslLiteral,
  type BufferPlan,
} from "../webgpu/kernel.ts";
import { floatHelperNames, ownHelperPrefix } from "../wgsl/float.ts";
import { scalarFunction } from "../wgsl/functions.ts";
import { factsOf, HALF_FORMATS } from "./plan.ts";
import { privately, typedFacts, valueSupport, valueSupportNames } from "./typescript.ts";
import { wgslBlock } from "./wgsl.ts";

const DIRECTIONS = ["quantize", "dequantize"] as const;

function storedBuffers(block: Block): (BufferPlan & { per: number })[] {
  const { isInterleaved, scaleStride, elementStride, size } = factsOf(block);
  const strides = isInterleaved
    ? { blocks: elementStride }
    : { scales: scaleStride, elements: elementStride };
  return Object.entries(strides).map(([name, bytes]) => ({ name, bits: bytes * 8, per: size }));
}

/** An invocation takes the fewest blocks that fill whole words of every buffer, f16 values too. */
function groupOf(block: Block): { groupBlocks: number } & Record<string, unknown> {
  const facts = factsOf(block);
  const stored = storedBuffers(block);
  const widths = [...stored.map(({ bits }) => bits), (block.size * WORD_BITS) / 2];
  const groupBlocks = [1, 2, 4].find((count) =>
    widths.every((bits) => (bits * count) % WORD_BITS === 0),
  )!;
  const buffers = stored.map(({ name, bits }) => ({
    name,
    words: (bits * groupBlocks) / WORD_BITS,
  }));
  const place = (buffer: (typeof buffers)[number], bits: number, starts: number[]): object => ({
    ...buffer,
    lastWord: buffer.words - 1,
    straddles: WORD_BITS % bits !== 0 || starts.some((bytes) => (bytes * 8) % bits !== 0),
  });
  return {
    ...facts,
    groupBlocks,
    buffers,
    scaleBits: facts.scaleBytes * 8,
    scaleStrideBits: facts.scaleStride * 8,
    elementStrideBits: facts.elementStride * 8,
    scalePlace: place(buffers[0]!, facts.scaleBytes * 8, [facts.scaleStride]),
    elementPlace: place(buffers.at(-1)!, facts.elements.storedBits, [
      facts.elementStride,
      facts.elementStart,
    ]),
    tensorScale: facts.hasTensorScale ? ", this_job.tensor_scale" : "",
  };
}

function valueAccess(template: string, direction: "widen" | "narrow"): Record<string, string> {
  const halves = HALF_FORMATS.map(({ name: format, [direction]: conversion }) => {
    const converter = scalarFunction(planOf(conversion), conversion.name);
    return [format, wgslLiteral(render(template, { name: conversion.name, converter }))];
  });
  return {
    f32: wgslLiteral(render(template, { converter: false })),
    ...Object.fromEntries(halves),
  };
}

function blockPiece(block: Block, prefix: string): Piece {
  const wgslName = prefix + block.name;
  const group = groupOf(block);
  const stored = storedBuffers(block);
  const [quantize, dequantize] = DIRECTIONS.map((direction) => {
    const isQuantize = direction === "quantize";
    return kernelPiece({
      name: `${block.name}_${direction}`,
      inputs: isQuantize ? [{ name: "src", bits: WORD_BITS }] : stored,
      outputs: isQuantize ? stored : [{ name: "dst", bits: WORD_BITS }],
      groupSize: group.groupBlocks * block.size,
      parameters: hasTensorScale(block) ? ["tensor_scale"] : [],
      isStochastic: isQuantize && block.rounding === "stochastic",
      includes: [`${camelCase(block.name)}Wgsl`],
      body: render(`blocks/webgpu-${direction}`, { ...group, wgslName }),
    });
  });

  // Each block's string has its own f32 helpers, so that any two can be joined.
  const functions = wgslBlock(block, wgslName, ownHelperPrefix(wgslName));
  const code = render("blocks/webgpu", {
    ...typedFacts(block),
    wgslName,
    wgsl: wgslLiteral([functions.code, ...functions.support].join("\n")),
    quantizeKernel: quantize!.code,
    dequantizeKernel: dequantize!.code,
    buffers: stored.map(({ name }) => name),
  });
  return { code, support: [...quantize!.support, ...dequantize!.support, ...valueSupport()] };
}

function supportPiece(): Piece {
  const runTime = render("blocks/webgpu-support", {
    readers: valueAccess("blocks/webgpu-read", "widen"),
    writers: valueAccess("blocks/webgpu-write", "narrow"),
  });
  const widening = HALF_FORMATS.map(({ widen }) => scalarFunctions(planOf(widen)));
  return privately({ code: widening.join("\n"), support: [runTime] });
}

function blockNames(block: Block, prefix: string): Name[] {
  const spell = (end: string): string => camelCase(block.name) + pascalCase(end);
  const calls = DIRECTIONS.flatMap((direction) => [`${direction}_record`, `${direction}_on_gpu`]);
  const kernels = DIRECTIONS.map((direction) => kernelConstant(`${block.name}_${direction}`));
  return [
    ...named("private", ["wgsl", "tensor_scale", ...calls].map(spell), block),
    ...named(
      "file",
      [...kernels, ...floatHelperNames(ownHelperPrefix(prefix + block.name))],
      block,
    ),
  ];
}

export const webgpuBlocks: Feature = {
  names({ blocks }, { wgslPrefix }) {
    if (blocks.length === 0) return [];
    const stored = ["scales", "elements", "blocks"];
    const helpers = new Set([
      ...valueSupportNames(),
      ...supportNames("blocks/webgpu-support"),
      ...shaderNames(stored, stored),
    ]);
    return [
      ...named("file", [...helpers]),
      ...blocks.flatMap((block) => blockNames(block, wgslPrefix)),
    ];
  },
  pieces: ({ blocks }, { wgslPrefix }) => [
    ...blocks.map((block) => () => blockPiece(block, wgslPrefix)),
    ...(blocks.length > 0 ? [supportPiece] : []),
  ],
};
