/** From one resolved spec to its files. */
import type { DeclaredSymbol, EmitOptions, Spec, Target } from "../model/spec.ts";
import { cudaBlocks } from "./blocks/cuda.ts";
import { typescriptBlocks } from "./blocks/typescript.ts";
import { webgpuBlocks } from "./blocks/webgpu.ts";
import { wgslBlocks } from "./blocks/wgsl.ts";
import { cudaConversions } from "./cuda/conversions.ts";
import { cudaFile } from "./cuda/file.ts";
import type { Feature, FileWriter, Piece } from "./feature.ts";
import { emitGoldenTests } from "./golden/index.ts";
import { cudaScaled } from "./scaled/cuda.ts";
import { typescriptScaled } from "./scaled/typescript.ts";
import { webgpuScaled, wgslScaled } from "./scaled/wgsl.ts";
import { cudaCasts } from "./types/cast.ts";
import { cudaTypes } from "./types/cuda.ts";
import { typescriptTypes } from "./types/typescript.ts";
import { wgslTypes } from "./types/wgsl.ts";
import { typescriptConversions } from "./typescript/conversions.ts";
import { typescriptFile } from "./typescript/file.ts";
import { webgpuConversions } from "./webgpu/conversions.ts";
import { webgpuFile } from "./webgpu/file.ts";
import { webgpuSupport } from "./webgpu/support.ts";
import { wgslConversions } from "./wgsl/conversions.ts";
import { wgslFile } from "./wgsl/file.ts";

interface Output {
  /** The `--target` that asks for it. */
  readonly target: Target;
  readonly write: FileWriter;
  readonly features: readonly Feature[];
}

const OUTPUTS: readonly Output[] = [
  {
    target: "ts",
    write: typescriptFile,
    features: [typescriptConversions, typescriptScaled, typescriptTypes, typescriptBlocks],
  },
  {
    target: "wgsl",
    write: wgslFile,
    features: [wgslConversions, wgslScaled, wgslTypes, wgslBlocks],
  },
  {
    target: "wgsl",
    write: webgpuFile,
    features: [webgpuSupport, webgpuConversions, webgpuScaled, webgpuBlocks],
  },
  {
    target: "cuda",
    write: cudaFile,
    features: [cudaConversions, cudaScaled, cudaCasts, cudaTypes, cudaBlocks],
  },
];

function outputsFor({ targets }: EmitOptions): Output[] {
  return OUTPUTS.filter((output) => targets.includes(output.target));
}

export function symbolsOf(spec: Spec, options: EmitOptions): DeclaredSymbol[] {
  return outputsFor(options).flatMap(({ target, features }) =>
    features
      .flatMap((feature) => feature.names(spec, options))
      .map((name) => ({ target, ...name })),
  );
}

function* made(makers: readonly (() => Piece)[], { onProgress }: EmitOptions): Iterable<Piece> {
  for (const [index, make] of makers.entries()) {
    yield make();
    onProgress?.((index + 1) / makers.length);
  }
}

async function emitOutput(
  output: Output,
  spec: Spec,
  options: EmitOptions,
): Promise<Map<string, string>> {
  const makers = output.features.flatMap((feature) => feature.pieces(spec, options));
  return makers.length > 0 ? output.write(spec, made(makers, options), options) : new Map();
}

export async function emitSpec(spec: Spec, options: EmitOptions): Promise<Map<string, string>> {
  const stages = outputsFor(options).map((output) => emitOutput.bind(undefined, output));
  if (options.tests) stages.push(emitGoldenTests);

  const files = new Map<string, string>();
  for (const [index, stage] of stages.entries()) {
    const onProgress = (share: number): void =>
      options.onProgress?.((index + share) / stages.length);
    const emitted = await stage(spec, { ...options, onProgress });
    for (const [path, content] of emitted) files.set(path, content);
  }
  return files;
}
