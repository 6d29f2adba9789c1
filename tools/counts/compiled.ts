/** The counts that take a compiler: a header's machine code, function by function. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../templates/golden/support/programs.ts";
import { sassOf } from "../cuda/toolkit.ts";
import type { Count } from "./table.ts";
import { filesIn } from "./text.ts";

const ARCHITECTURES = ["80", "90", "100a"] as const;

/** Conversions' kernels are slow to compile and differ only in their layouts, so these stand for all. */
const LAUNCHED =
  /^(f32_to_(f16|e4m3|e4m3_rs|e4m3_scaled|e4m3_amax|e3m2)|e2m1_to_f32|.*quantize)_launch$/;

interface Declaration {
  readonly result: string;
  readonly name: string;
  readonly parameters: readonly string[];
}

export class Headers {
  readonly #includes: string;
  readonly #text: string;
  readonly #declarations = new Map<string, Declaration>();

  constructor(generated: string, publicNames: ReadonlySet<string>) {
    const paths = filesIn(join(generated, "cuda"));
    this.#includes = `${paths.map((path) => `#include "${path}"\n`).join("")}using namespace narrowcast;
constexpr auto Format = value_format::f32;\n`;
    const text = paths.map((path) => readFileSync(path, "utf8")).join("");
    this.#text = text;
    const found = text.matchAll(
      /^(?:NARROWCAST_INLINE |inline )?(?:constexpr )?(\w[^(\n;]*)\s(\w+)\(([^)]*)\) \{/gm,
    );
    for (const [, result, name, list] of found) {
      if (!publicNames.has(name!) || this.#declarations.has(name!)) continue;
      const parameters = list!
        .split(/,\s+(?!\d)/)
        .map((each) => each.replace(/\s\w+( = \w+)?$/, ""));
      this.#declarations.set(name!, { result: result!, name: name!, parameters });
    }
  }

  /** The elements that a turn takes, if there is an array loop of this name. */
  stepOf(name: string): number | undefined {
    const [, step] = new RegExp(` ${name}\\([^]*? i \\+= (\\d+)`).exec(this.#text) ?? [];
    return step ? Number(step) : undefined;
  }

  /** A source file with some code for each function whose name passes. */
  source(isWanted: (name: string) => boolean, use: (declaration: Declaration) => string): string {
    return (
      this.#includes +
      [...this.#declarations.values()]
        .filter(({ name }) => isWanted(name))
        .map(use)
        .join("\n")
    );
  }
}

/** A host function that only passes its arguments on, and takes in all that it calls. */
export function forwarder({ result, name, parameters }: Declaration): string {
  return `extern "C" __attribute__((flatten)) ${result} count_${name}(${parameters.map((type, at) => `${type} a${at}`)}) {
  return ${name}(${parameters.map((_, at) => `a${at}`)});
}`;
}

/** Each thread loads the arguments and stores the result. */
function kernel({ result, name, parameters }: Declaration): string {
  return `extern "C" __global__ void count_${name}(${result}* results, ${parameters.map((type, at) => `${type}* a${at}`)}) {
  results[threadIdx.x] = ${name}(${parameters.map((_, at) => `a${at}[threadIdx.x]`)});
}`;
}

export async function avx2Instructions(headers: Headers, scratch: string): Promise<Count[]> {
  const path = join(scratch, "host.cpp");
  writeFileSync(
    path,
    headers.source((name) => /_(array|quantize|dequantize)$/.test(name), forwarder),
  );
  const assembly = (
    await run("g++", ["-std=c++17", "-O2", "-march=x86-64-v3", "-S", "-o", "-", path])
  ).toString();
  return [...assembly.matchAll(/^count_(\w+):$([^]*?)\.cfi_endproc/gm)].map(([, name, body]) => [
    name!,
    "avx2",
    body!.match(/^\t\w/gm)!.length,
  ]);
}

export async function sassInstructions(
  headers: Headers,
  scratch: string,
  isCounted: (name: string) => boolean,
): Promise<Count[]> {
  const path = join(scratch, "device.cu");
  const isLauncher = (name: string): boolean => LAUNCHED.test(name);
  const use = (each: Declaration): string => (isLauncher(each.name) ? forwarder : kernel)(each);
  writeFileSync(
    path,
    headers.source((name) => isCounted(name) || isLauncher(name), use),
  );
  const counts = ARCHITECTURES.map(async (architecture) =>
    [...(await sassOf(path, architecture))].map(([symbol, sass]): Count => [
      subjectOf(symbol),
      `sm_${architecture}`,
      sass.length,
    ]),
  );
  return (await Promise.all(counts)).flat();
}

/** A launcher's kernel is a template, whose mangled name holds that of what it converts. */
function subjectOf(symbol: string): string {
  if (symbol.startsWith("count_")) return symbol.slice("count_".length);
  // The conversions from one format share its search.
  const [, searched] = /\dfind_(\w+)_amaxI/.exec(symbol) ?? [];
  if (searched) return `${searched}_to_e4m3_amax_launch`;
  const kernel = [...symbol.matchAll(/(?=(\d+)([a-z]\w*))/g)]
    .map(([, length, rest]) => rest!.slice(0, Number(length)))
    .findLast((name) => /_(kernel|tiles)$/.test(name));
  if (!kernel) throw new Error(`the kernel ${symbol} belongs to no known launcher`);
  if (kernel.endsWith("_tiles")) return /Lb1E/.test(symbol) ? kernel : `${kernel}_skewed`;
  return kernel.replace(/_kernel$/, "_launch");
}

export async function toolchain(): Promise<string> {
  const gcc = (await run("g++", ["-dumpfullversion"])).toString().trim();
  return `g++ ${gcc}, nvcc ${/V([\d.]+)/.exec((await run("nvcc", ["--version"])).toString())![1]}`;
}
