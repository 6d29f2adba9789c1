/** A C++ header's module: where each declaration goes, its helpers, and what it lowers calls to. */
import { createHash } from "node:crypto";
import { arithmeticProgram } from "../../algorithms/arithmetic.ts";
import { randomKeyProgram, randomWordProgram } from "../../algorithms/random.ts";
import { functionOf, isBuffer, touchedBy, type KernelFunction } from "../../ir/kernel/function.ts";
import { FLOAT_OPERATIONS, isFloatOperation } from "../../ir/node.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { entryKey, Module, type Declaration } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import {
  defaultCast,
  MAX_WIDTH,
  OUTSIDE_RULES,
  OVERFLOWS,
  ROUNDINGS,
} from "../../model/conversion.ts";
import { BINARY32, NAN_ENCODINGS } from "../../model/format.ts";
import { snakeCase } from "../../model/names.ts";
import type { EmitOptions, Spec } from "../../model/spec.ts";
import { printCuda, printCudaFunction, printCudaTable } from "../../print/cuda.ts";
import type { Externals } from "../../print/function.ts";
import { call } from "../../print/syntax.ts";
import { operationOf } from "../../schedule/registers/operations.ts";
import { externalsOf, reservedIn } from "../callees.ts";
import { declarationOf, libraryOf } from "../library.ts";
import { helper, type OutputFile, type Owner } from "../output.ts";
import { render } from "../templates.ts";
import { CONDITIONS, type Condition } from "./conditions.ts";
import { declareScalar } from "./functions.ts";
import { declareWrapper, registerWrapper } from "./hardware/print.ts";
import { OPERATOR_LISTS } from "./operators.ts";
import { enumerator, FORMAT_ALIASES } from "./tags.ts";
import { declareVendorNames, VENDOR_FACTS } from "./vendor.ts";

/** header.ts says what each is for. */
export type Place = "top" | "common" | "own" | "shared" | "std" | "released" | "exports";

export interface CudaDeclaration extends Declaration {
  /** By default "own". */
  readonly place?: Place | undefined;
  readonly when?: Condition | undefined;
  /** A macro without which its code declares nothing. */
  readonly onlyWith?: string | undefined;
  /** Names what it means. Of all the headers that have it, the first one included gives it to users. */
  readonly guard?: string | undefined;
  /** The block of the first release's headers that has the same names. */
  readonly released?: string | undefined;
}

class CudaModule extends Module<CudaDeclaration> {
  override declare(declaration: CudaDeclaration): string {
    const condition = declaration.when && CONDITIONS[declaration.when];
    return super.declare(
      condition && "macro" in condition
        ? { ...declaration, uses: [...(declaration.uses ?? []), condition.macro] }
        : declaration,
    );
  }
}

export interface CudaFile extends OutputFile<CudaDeclaration> {
  /** For code that may run anywhere, in any float state. */
  readonly host: Dialect;
  /** For the loops of host arrays, which set the float state. */
  readonly loops: Dialect;
  readonly device: Dialect;
}

export function digestOf(facts: unknown): string {
  const text = JSON.stringify(facts, (_, value: unknown) =>
    typeof value === "bigint" ? String(value) : value,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}

/** Every format's steps take the same parameters. */
export const STEP_ARITIES = { scale: 2, multiplier: 2, encode: 3, factor: 2, decode: 2, offset: 1 };

/** `block` has the steps and the tables. */
export function externalsIn(file: CudaFile, block?: Owner): Externals {
  const externals = externalsOf(file.module, {
    convert: (conversion) => declareScalar(file, conversion, undefined),
    step: (step, args) =>
      call(
        `${refer(entryKey(`${block!.name}_block`))}::${step}`,
        Array.from({ length: STEP_ARITIES[step] }, (_, at) => args[at] ?? { text: "0u" }),
      ),
    table: (buffer) =>
      helper(
        file.module,
        `${block!.name}_${snakeCase(buffer.name)}_table`,
        (self) => printCudaTable(self, buffer),
        `table ${block!.name} ${buffer.name}`,
      ),
    routine: refer,
  });
  return {
    ...externals,
    call(node, args) {
      const operation = operationOf(node);
      if (!operation) return externals.call(node, args);
      return call(declareWrapper(file.module, registerWrapper(operation)), args);
    },
  };
}

/** Where a function runs: the builds that have it, and what goes before its type. */
export const SIDES = {
  both: { when: undefined, qualifiers: refer("NARROWCAST_INLINE") },
  host: { when: "host", qualifiers: "inline" },
  avx2: { when: "x86", qualifiers: refer("NARROWCAST_FOR_AVX2") },
  sse: { when: "x86", qualifiers: refer("NARROWCAST_FOR_SSE") },
  neon: { when: "neon", qualifiers: refer("NARROWCAST_FOR_NEON") },
  launch: { when: "launch", qualifiers: refer("NARROWCAST_DEVICE") },
  instructions: { when: "instructions", qualifiers: refer("NARROWCAST_DEVICE") },
} as const;

/** `prologue` goes before its first statement. */
export type PrintedKernel = KernelFunction & { prologue?: readonly string[] };

/** Gives a reference to a private function. One that is only for the host computes in the machine's floats. */
export function declareKernel(
  file: CudaFile,
  name: string,
  side: keyof typeof SIDES,
  build: () => PrintedKernel,
  block?: Owner,
): string {
  const { when, qualifiers } = SIDES[side];
  const self: string = file.module.declare({
    names: [name],
    key: block ? `${name} of ${block.name}` : name,
    visibility: "private",
    when,
    code() {
      const [kernel, externals] = [build(), externalsIn(file, block)];
      const hasFloats =
        side === "host" &&
        [...touchedBy(kernel)].some((each) => !isBuffer(each) && isFloatOperation(each.op));
      if (!hasFloats)
        return printCudaFunction(self, kernel, externals, qualifiers, kernel.prologue);
      const floats = "default_floats";
      const prologue = [`const ${refer("MachineFloats")} ${floats};`];
      return printCudaFunction(self, kernel, { ...externals, floats }, qualifiers, prologue);
    },
  });
  return self;
}

const LIBRARY_LISTS = {
  roundings: ROUNDINGS.filter((rounding) => rounding !== "stochastic").map(enumerator),
  overflows: OVERFLOWS.map(enumerator),
  outsides: OUTSIDE_RULES,
  nanEncodings: NAN_ENCODINGS.map(enumerator),
  widestForm: MAX_WIDTH,
  formats: FORMAT_ALIASES,
  vendors: VENDOR_FACTS,
  ...OPERATOR_LISTS,
};

/** It changes with the code that headers share, so that versions which differ there stay apart. */
export function sharedNamespace(): string {
  const shared = libraryOf("cuda").filter(({ attributes: { place } }) =>
    ["shared", "std", "released"].includes(place!),
  );
  return `numbers_${digestOf([LIBRARY_LISTS, shared.map(({ source }) => source.replaceAll("\r", ""))])}`;
}

export function openCuda(spec: Spec, options: EmitOptions): CudaFile {
  const module = new CudaModule();
  const dialect = { unit: 8, values: "memory", isReserved: reservedIn(module) } as const;
  const file: CudaFile = {
    spec,
    options,
    module,
    host: { ...dialect, method: { strategy: "integer", multiplies: false, calls: () => true } },
    loops: { ...dialect, method: { strategy: "float", multiplies: true } },
    device: {
      ...dialect,
      values: "view",
      method: { strategy: "float", multiplies: true, calls: () => true },
    },
  };
  for (const entry of libraryOf("cuda")) {
    const { place, when, released } = entry.attributes as Pick<
      CudaDeclaration,
      "place" | "when" | "released"
    >;
    // A name that the first release left to specs stays theirs.
    const yields =
      "yields" in entry.attributes &&
      spec.conversions.some(({ name }) => entry.names.includes(name));
    module.declare({
      ...declarationOf(entry, LIBRARY_LISTS),
      ...(yields && { visibility: "private" }),
      place,
      when,
      released,
    });
  }
  declareVendorNames(file);
  declareKernel(file, "random_key", "both", () => functionOf(randomKeyProgram()));
  declareKernel(file, "hash_index", "both", () => functionOf(randomWordProgram()));
  for (const name of Object.values(FLOAT_OPERATIONS)) {
    helper(module, `${name}_f32`, () =>
      render("cuda/float", {
        name,
        body: printCuda(arithmeticProgram(name, BINARY32, defaultCast(BINARY32, BINARY32))),
      }),
    );
  }
  return file;
}
