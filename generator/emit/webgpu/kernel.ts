/** A compute kernel over any buffers, as the constant that the run-time code takes. */
import { randomWordProgram } from "../../algorithms/random.ts";
import { camelCase } from "../../model/names.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { helper } from "../output.ts";
import { render } from "../templates.ts";
import { linkWgsl } from "../wgsl/file.ts";
import { wgslLiteral, type Functions, type WebGpuFile } from "./file.ts";

/** The most that every device allows, compatibility mode included. */
export const WORKGROUP_SIZE = 128;

const STAGING_NAMES = ["STAGED_WORDS", "staged_words", "staged_slot"];

/** Fewer words are faster stored at once, and more would not fit a workgroup's 16 KB. */
export function repaysStaging(words: number): boolean {
  return words >= 4 && words <= 32;
}

/** A buffer grows by `bits` for every `per` elements (one by default), or part of them. */
export interface BufferPlan {
  readonly name: string;
  readonly bits: number;
  readonly per?: number;
  readonly highFirst?: boolean;
  /** For a buffer that every dispatch takes whole. The host fills it in. */
  readonly bytes?: 0;
}

export interface KernelPlan {
  /** In snake_case. */
  readonly name: string;
  readonly inputs: readonly BufferPlan[];
  readonly outputs: readonly BufferPlan[];
  /** A dispatch starts at a multiple of these elements. They must fill whole words of every buffer. */
  readonly groupSize: number;
  /** The elements of one invocation, if not a group; or "team", where a workgroup shares an element. */
  readonly perInvocation?: number | "team";
  /** Whether invocations share words of the outputs, which must then start as zeros. */
  readonly merges?: boolean;
  /** The most words of `dst` that an invocation gives to `put_dst`, and their exact number as WGSL. */
  readonly puts?: { readonly most: number; readonly words: string } | undefined;
  /** The u32 fields of `this_job` that a task's `parameters` fill. */
  readonly parameters?: readonly string[];
  /** Provides `random_word(element)`, and puts `key` before the other parameters. */
  readonly isStochastic?: boolean;
  /** What the body may call, besides helpers. */
  readonly functions?: Functions;
  /**
   * The WGSL statements of invocation `id.x`, whose first element `first` is below
   * `this_job.count`. `load_<input>(word)` and `store_<output>(word, value)` count words from the
   * dispatch's start, and are safe past its end.
   */
  body(): string;
}

/** Declares WGSL that several kernels share, and gives a reference to the constant that holds it. */
function sharedWgsl(
  { module, shaders }: WebGpuFile,
  constant: string,
  names: readonly string[],
  source: () => string,
): string {
  shaders.module.declare({ key: constant, names, visibility: "support", code: source });
  return helper(module, constant, (self) => `const ${self} = ${wgslLiteral(source())};`);
}

function bindingsOf(file: WebGpuFile, plan: KernelPlan): string {
  const [inputs, written] = [plan.inputs, plan.outputs].map((buffers) =>
    buffers.map(({ name }) => name),
  ) as [string[], string[]];
  const [merged, outputs]: [string[], string[]] = plan.merges ? [written, []] : [[], written];
  const buffers = [...inputs, ...written];
  const parameters = [...(plan.isStochastic ? ["key"] : []), ...(plan.parameters ?? [])];
  const bindings = buffers.map((name, at) => ({
    name,
    binding: at + 1,
    access: at < inputs.length ? "read" : "read_write",
    type: merged.includes(name) ? "atomic<u32>" : "u32",
  }));
  const names = [
    ...["Span", "Job", "this_job", ...buffers.map((name) => `${name}_words`)],
    ...[...inputs.map((name) => `load_${name}`), ...written.map((name) => `store_${name}`)],
  ];
  const words = [
    "bind",
    ...inputs,
    merged.length > 0 ? "into" : "to",
    ...written,
    ...parameters.flatMap((name) => ["with", name]),
  ];
  const constant = words
    .map((word) => camelCase(word))
    .join("_")
    .toUpperCase();
  return sharedWgsl(file, constant, names, () =>
    render("webgpu/bindings", { inputs, outputs, merged, buffers, bindings, parameters }),
  );
}

function checkGroup({ name, inputs, outputs, groupSize }: KernelPlan): void {
  for (const { name: buffer, bits, per = 1, bytes } of [...inputs, ...outputs]) {
    if (bytes === undefined && (groupSize % per !== 0 || ((groupSize / per) * bits) % 32 !== 0)) {
      throw new Error(`invocations of ${name} would share words of ${buffer}`);
    }
  }
}

/** Gives a reference to the constant that `recordKernel` and `runKernel` take. */
export function declareCompute(file: WebGpuFile, plan: KernelPlan, key?: string): string {
  checkGroup(plan);
  const {
    name,
    groupSize,
    perInvocation = groupSize,
    functions = { prefix: "narrowcast_", roots: [] },
  } = plan;
  const isTeam = perInvocation === "team";
  const random = (): string => render("webgpu/random", printWgsl(randomWordProgram()));
  const includes = [
    bindingsOf(file, plan),
    ...(plan.isStochastic ? [sharedWgsl(file, "RANDOM_WORD", ["random_word"], random)] : []),
    ...(functions.constant ? [functions.constant] : []),
  ];
  const entryKey = `entry point ${key ?? name}`;
  file.shaders.module.declare({
    key: entryKey,
    names: [
      "run_kernel",
      ...(plan.puts ? ["put_dst", ...STAGING_NAMES] : []),
      ...(isTeam ? ["team_words", "team_thread", "exchange_in_team"] : []),
    ],
    visibility: "support",
    code: () =>
      render("webgpu/entry", {
        workgroupSize: WORKGROUP_SIZE,
        perInvocation,
        isTeam,
        puts: plan.puts,
        isStaged: plan.puts && repaysStaging(plan.puts.most),
        isSingle: perInvocation === 1,
        body: plan.body().trim(),
      }),
  });
  const code = async (self: string): Promise<string> => {
    const given = (await linkWgsl(file.shaders, functions.prefix, functions.roots)).map(
      ({ code }) => code,
    );
    const linked = await linkWgsl(file.shaders, functions.prefix, [...functions.roots, entryKey]);
    const rest = linked
      .filter(({ code }) => !given.includes(code))
      .sort((a, b) => Number(a.key === entryKey) - Number(b.key === entryKey));
    return render("webgpu/kernel", {
      name: self,
      label: name,
      groupSize,
      perWorkgroup: isTeam ? 1 : WORKGROUP_SIZE * perInvocation,
      inputs: JSON.stringify(plan.inputs),
      outputs: JSON.stringify(plan.outputs),
      includes,
      entry: wgslLiteral(rest.map((declaration) => declaration.text()).join("\n")),
    });
  };
  return helper(file.module, `${camelCase(name)}Compute`, code, key);
}
