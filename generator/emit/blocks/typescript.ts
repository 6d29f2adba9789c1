/** A spec's blocks in TypeScript. */
import { tensorScaleProgram } from "../../algorithms/blocks/index.ts";
import { hasTensorScale, type Block } from "../../model/block.ts";
import { camelCase, pascalCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { parametersOf } from "../plan.ts";
import { render } from "../templates.ts";
import { conversionNames, conversionPiece } from "../typescript/conversions.ts";
import { floatSupport, floatSupportNames } from "../typescript/float.ts";
import { supportNames } from "../typescript/support.ts";
import { factsOf, HALF_CONVERSIONS, STEP_NAMES, stepsOf } from "./plan.ts";
import { blockKernelText } from "./wasm.ts";

/** What the TypeScript and WebGPU files say alike about a block. */
export function typedFacts(block: Block): object {
  const facts = factsOf(block);
  const storedType = facts.isInterleaved ? "Uint8Array" : "SeparateBlocks";
  const isWrapped = facts.isInterleaved && facts.hasTensorScale;
  const scaled = isWrapped ? "{ readonly blocks: Uint8Array }" : storedType;
  return {
    ...facts,
    name: camelCase(block.name),
    storedType,
    isWrapped,
    resultType: facts.hasTensorScale ? `${scaled} & TensorScaled` : storedType,
    tensorScale: facts.hasTensorScale && printTypeScript(tensorScaleProgram(block)),
  };
}

export function valueSupport(): string[] {
  return [...floatSupport(), render("blocks/values", {})];
}

export function valueSupportNames(): string[] {
  return [...supportNames("blocks/values"), ...floatSupportNames()];
}

/** The f16 and bf16 converters are support code here: private, and kept only as far as used. */
export function privately({ code, support = [], kernels = {} }: Piece): Piece {
  return { code: "", support: [...support, code.replaceAll(/^export /gm, "")], kernels };
}

function blockPiece(spec: Spec, block: Block, { wasm }: EmitOptions): Piece {
  const steps = stepsOf(block, { strategy: "integer", multiplies: true }).map((step) => ({
    ...step,
    name: camelCase(`${block.name}_${step.step}`),
    parameters: parametersOf(step.program),
    body: printTypeScript(step.program),
  }));
  return {
    code: render("blocks/typescript", { ...typedFacts(block), steps, hasWasm: wasm }),
    support: [...valueSupport(), render("blocks/typescript-support", {})],
    kernels: wasm ? { [block.name]: blockKernelText(spec, block) } : {},
  };
}

function blockNames(block: Block): Name[] {
  const spell = (ends: string[]): string[] =>
    ends.map((end) => camelCase(block.name) + pascalCase(end));
  const scaled = hasTensorScale(block) ? ["tensor_scale"] : [];
  return [
    ...named("public", spell(["quantize", "dequantize", ...scaled, ...STEP_NAMES]), block),
    ...named("file", spell(["codec", "wasm", "tensor_scale_bits"]), block),
  ];
}

export const typescriptBlocks: Feature = {
  names({ blocks }) {
    if (blocks.length === 0) return [];
    const converters = HALF_CONVERSIONS.flatMap(conversionNames).map(({ name }) => name);
    const helpers = [...valueSupportNames(), ...supportNames("blocks/typescript-support")];
    return [...named("file", [...helpers, ...converters]), ...blocks.flatMap(blockNames)];
  },
  pieces: (spec, options) => [
    ...spec.blocks.map((block) => () => blockPiece(spec, block, options)),
    ...(spec.blocks.length > 0 ? HALF_CONVERSIONS : []).map(
      (conversion) => () => privately(conversionPiece(spec, conversion, options)),
    ),
  ],
};
