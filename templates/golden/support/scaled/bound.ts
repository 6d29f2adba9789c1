/**
 * Copies generated files, and adds functions that bind a scale to the scaled forms. These look like
 * a plain conversion's, so the runners of conversions can test them.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { C_TYPES } from "../cpp.ts";
import type { Subject, Suite } from "../suite.ts";
import { symbol } from "../typescript.ts";

/** `name` is that of the bound functions, and `original` that of the conversion. */
export interface ScaledSubject extends Subject {
  readonly original: string;
  readonly scale: number;
}

export interface ScaledSuite extends Suite {
  readonly subjects: readonly ScaledSubject[];
}

type Binder = (subject: ScaledSubject, scaleBits: number, suite: Suite) => string;

const typescript: Binder = (subject, scaleBits) => {
  const scaled = symbol({ name: subject.original }, "Scaled");
  return `
export const ${symbol(subject, "Bits")} = (bits, random) => ${scaled}Bits(bits, ${scaleBits}, random);
export const ${symbol(subject, "Array")} = (src, ...rest) => ${scaled}Array(src, ${subject.scale}, ...rest);`;
};

const webgpu: Binder = (subject) => {
  const scaled = symbol({ name: subject.original }, "Scaled");
  return `
export const ${symbol(subject, "Record")} = (...args) => ${scaled}Record(...args.slice(0, 5), ${subject.scale}, args[5]);
export const ${symbol(subject, "OnGpu")} = (device, src, options) => ${scaled}OnGpu(device, src, ${subject.scale}, options);`;
};

const wgsl: Binder = ({ name, original, randomBits }, scaleBits, { wgslPrefix }) => `
fn ${wgslPrefix}${name}_bits(bits: u32${randomBits ? ", random: u32" : ""}) -> u32 {
  return ${wgslPrefix}${original}_scaled_bits(bits, ${scaleBits}u${randomBits ? ", random" : ""});
}`;

const cuda: Binder = ({ name, original, from, to }, scaleBits, { cudaNamespace }) => {
  const arrays = `const ${C_TYPES[from.unit]}* src, ${C_TYPES[to.unit]}* dst, unsigned long long count`;
  const bound = `(src, dst, count, detail::bit_cast<float>(${scaleBits}u), rest...)`;
  return `
namespace ${cudaNamespace} {
template <class... Rest> NARROWCAST_INLINE unsigned ${name}_bits(unsigned bits, Rest... rest) {
  return ${original}_scaled_bits(bits, ${scaleBits}u, rest...);
}
template <class... Rest> void ${name}_array(${arrays}, Rest... rest) { ${original}_scaled_array${bound}; }
template <class... Rest> auto ${name}_launch(${arrays}, Rest... rest) { return ${original}_scaled_launch${bound}; }
}`;
};

export function writeBound(suite: ScaledSuite, folder: string): void {
  const { stem } = suite;
  const binders = {
    [`ts/${stem}.ts`]: typescript,
    [`webgpu/${stem}.ts`]: webgpu,
    [`wgsl/${stem}.wgsl`]: wgsl,
    [`cuda/${stem}.cuh`]: cuda,
  };
  for (const [path, bind] of Object.entries(binders)) {
    if (!existsSync(join(suite.folder, path))) continue;
    const added = suite.subjects.map((subject) => {
      const [scaleBits] = new Uint32Array(Float32Array.of(subject.scale).buffer);
      return bind(subject, scaleBits!, suite);
    });
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(
      join(folder, path),
      [readFileSync(join(suite.folder, path), "utf8"), ...added].join("\n"),
    );
  }
}
