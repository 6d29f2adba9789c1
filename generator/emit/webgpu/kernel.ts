/** A compute kernel over any buffers, as the constant that the run-time code takes. */
import { randomWordProgram } from "../../algorithms/random.ts";
import { camelCase } from "../../model/names.ts";
import { layOutWgsl, printWgsl } from "../../print/wgsl.ts";
import type { Piece } from "../feature.ts";
import { render } from "../templates.ts";
import { sharedSupport } from "../typescript/support.ts";

/** The most that every device allows, compatibility mode included. */
const WORKGROUP_SIZE = 128;

/** A buffer grows by `bits` for every `per` elements (one by default), or part of them. */
export interface BufferPlan {
  readonly name: string;
  readonly bits: number;
  readonly per?: number;
  readonly highFirst?: boolean;
}

export interface KernelPlan {
  /** In snake_case. */
  readonly name: string;
  readonly inputs: readonly BufferPlan[];
  readonly outputs: readonly BufferPlan[];
  /** The elements of one invocation. They must fill whole words of every buffer. */
  readonly groupSize: number;
  /** The u32 fields of `this_job` that a task's `parameters` fill. */
  readonly parameters?: readonly string[];
  /** Provides `random_word(element)`, and puts `key` before the other parameters. */
  readonly isStochastic?: boolean;
  /** The TypeScript constants that hold the WGSL functions which the body calls. */
  readonly includes: readonly string[];
  /**
   * The WGSL statements of invocation `id.x`, whose first element `first` is below
   * `this_job.count`. `load_<input>(word)` and `store_<output>(word, value)` count words from the
   * dispatch's start, and are safe past its end.
   */
  readonly body: string;
}

export function kernelConstant(name: string): string {
  return `${camelCase(name)}Compute`;
}

/** What a kernel on these buffers declares in WGSL, beside the functions that it includes. */
export function shaderNames(inputs: readonly string[], outputs: readonly string[]): string[] {
  return [
    ...inputs.flatMap((name) => [`${name}_words`, `load_${name}`]),
    ...outputs.flatMap((name) => [`${name}_words`, `store_${name}`]),
  ];
}

/** WGSL as a TypeScript expression. It starts and ends a line, so that strings can be joined. */
export function wgslLiteral(source: string): string {
  return `/* wgsl */ \`\n${layOutWgsl(source).replace(/\\|`|\$\{/g, "\\$&")}\``;
}

interface SharedWgsl {
  readonly name: string;
  readonly declaration: string;
}

function sharedWgsl(name: string, source: string): SharedWgsl {
  return { name, declaration: `const ${name} = ${wgslLiteral(source)};` };
}

function bindingsOf(plan: KernelPlan): SharedWgsl {
  const inputs = plan.inputs.map(({ name }) => name);
  const outputs = plan.outputs.map(({ name }) => name);
  const buffers = [...inputs, ...outputs];
  const parameters = [...(plan.isStochastic ? ["key"] : []), ...(plan.parameters ?? [])];
  const bindings = buffers.map((name, at) => ({
    name,
    binding: at + 1,
    access: at < inputs.length ? "read" : "read_write",
  }));
  const words = ["bind", ...inputs, "to", ...outputs, ...parameters.flatMap((p) => ["with", p])];
  const source = render("webgpu/bindings", { inputs, outputs, buffers, bindings, parameters });
  return sharedWgsl(words.join("_").toUpperCase(), source);
}

function randomFunction(): SharedWgsl {
  return sharedWgsl("RANDOM_WORD", render("webgpu/random", printWgsl(randomWordProgram())));
}

function checkGroup({ name, inputs, outputs, groupSize }: KernelPlan): void {
  for (const { name: buffer, bits, per = 1 } of [...inputs, ...outputs]) {
    if (groupSize % per !== 0 || ((groupSize / per) * bits) % 32 !== 0) {
      throw new Error(`invocations of ${name} would share words of ${buffer}`);
    }
  }
}

/** Declares `kernelConstant(plan.name)`, for `recordKernel` and `runKernel`. */
export function kernelPiece(plan: KernelPlan): Required<Pick<Piece, "code" | "support">> {
  checkGroup(plan);
  const { groupSize } = plan;
  const shared = [bindingsOf(plan), ...(plan.isStochastic ? [randomFunction()] : [])];
  const sizes = { workgroupSize: WORKGROUP_SIZE, groupSize, isSingle: groupSize === 1 };
  const code = render("webgpu/kernel", {
    name: kernelConstant(plan.name),
    label: plan.name,
    groupSize,
    inputs: JSON.stringify(plan.inputs),
    outputs: JSON.stringify(plan.outputs),
    includes: [...shared.map(({ name }) => name), ...plan.includes],
    entry: wgslLiteral(render("webgpu/entry", { ...sizes, body: plan.body.trim() })),
  });
  const runTime = [sharedSupport(), render("webgpu/support", sizes)];
  return { code, support: [...runTime, ...shared.map(({ declaration }) => declaration)] };
}
