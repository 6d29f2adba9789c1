/** Blocks of C++ that headers share. Each has a guard, so the first header included defines it. */
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import { render } from "../templates.ts";

export function guardPrefix({ cudaNamespace }: EmitOptions): string {
  return cudaNamespace.replaceAll("::", "_").toUpperCase();
}

/** A block whose meaning changes takes a new guard, so that old and new headers can meet. */
export function supportBlock(template: string, options: EmitOptions, context: object = {}): string {
  const shared = { namespace: options.cudaNamespace, guardPrefix: guardPrefix(options) };
  return render(template, { ...shared, ...context });
}

export function baseSupport(options: EmitOptions): string {
  return supportBlock("cuda/support", options);
}

export function codesSupport(options: EmitOptions): string {
  return supportBlock("cuda/codes", options);
}

export function randomSupport(options: EmitOptions): string {
  return supportBlock("cuda/random", options, {
    randomKey: printCuda(randomKeyProgram()),
    randomWord: printCuda(randomWordProgram()),
  });
}

export function kernelSupport(options: EmitOptions): string {
  return supportBlock("cuda/kernel", options);
}
