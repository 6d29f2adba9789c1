/** The options of a run, checked as strictly as a spec: two of them end up in generated code. */
import { DEFAULT_EMIT_OPTIONS, TARGETS, type EmitOptions } from "../model/spec.ts";
import { cppNames } from "../model/cpp-names.ts";
import { identifierFault } from "./names.ts";
import { quote, type Fault } from "./problems.ts";
import { isReserved } from "../model/reserved.ts";
import { didYouMean } from "./suggest.ts";

export type RunOptions = Omit<EmitOptions, "onProgress" | "inCommonJs" | "skipsTypeCheck">;

export class OptionError extends Error {
  override readonly name = "OptionError";
}

const KINDS = {
  targets: "list",
  tests: "boolean",
  wasm: "boolean",
  cudaNamespace: "string",
  wgslPrefix: "string",
  wgslF16: "boolean",
  onProgress: "function",
};

/** A JavaScript caller's types are unchecked, and `tests: "false"` would mean the opposite. */
function checkKinds(given: object): void {
  for (const [key, value] of Object.entries(given)) {
    if (value === undefined || (value === null && key === "onProgress")) continue;
    if (!Object.hasOwn(KINDS, key)) {
      const known = Object.keys(KINDS);
      throw new OptionError(
        `unknown option ${quote(key)}. ${didYouMean(key, known, `The options are ${known.join(", ")}.`)}`,
      );
    }
    const kind = KINDS[key as keyof typeof KINDS];
    if ((Array.isArray(value) ? "list" : typeof value) !== kind)
      throw new OptionError(`the option ${key} must be a ${kind}.`);
  }
}

export function namespaceFault(
  namespace: string,
  targets = DEFAULT_EMIT_OPTIONS.targets,
): Fault | undefined {
  const parts = namespace.split("::");
  if (parts.some((part) => identifierFault(part) || isReserved(part, "cuda"))) {
    return {
      cause: `${quote(namespace)} cannot be a CUDA namespace`,
      fix: "Give unreserved identifiers, such as acme::numerics.",
    };
  }
  const [outermost = ""] = parts;
  if (!targets.includes("cuda") || !cppNames().globals.has(outermost)) return undefined;
  return {
    cause: `${quote(outermost)} cannot be a CUDA namespace: the C library or CUDA declares that name`,
    fix: `Put it inside another, as in acme::${outermost}.`,
  };
}

export function prefixFault(prefix: string): Fault | undefined {
  if (prefix === "" || !identifierFault(`${prefix}x`)) return undefined;
  return {
    cause: `${quote(prefix)} cannot be a WGSL prefix`,
    fix: "Give the start of an identifier, such as nc_.",
  };
}

/** What is given overrides a spec's `output`. */
export function optionsFor(output: Partial<RunOptions>, given: Partial<RunOptions>): RunOptions {
  const entries = [output, given].flatMap((each) => Object.entries(each));
  return resolveOptions(
    Object.fromEntries(
      entries.filter(([key, value]) => Object.hasOwn(KINDS, key) && value !== undefined),
    ),
  );
}

export function resolveOptions(given: Partial<RunOptions>): RunOptions {
  checkKinds(given);
  const {
    targets = DEFAULT_EMIT_OPTIONS.targets,
    tests = DEFAULT_EMIT_OPTIONS.tests,
    wasm = DEFAULT_EMIT_OPTIONS.wasm,
    cudaNamespace = DEFAULT_EMIT_OPTIONS.cudaNamespace,
    wgslPrefix = DEFAULT_EMIT_OPTIONS.wgslPrefix,
  } = given;

  const choices = `The targets are ${TARGETS.join(", ")}.`;
  if (targets.length === 0) throw new OptionError(`no target is given. ${choices}`);
  for (const target of targets) {
    if (TARGETS.includes(target)) continue;
    throw new OptionError(
      `unknown target ${quote(target)}. ${didYouMean(target, TARGETS, choices)}`,
    );
  }

  const fault = namespaceFault(cudaNamespace, targets) ?? prefixFault(wgslPrefix);
  if (fault) throw new OptionError(`${fault.cause}. ${fault.fix}`);
  const inOrder = TARGETS.filter((target) => targets.includes(target));
  return {
    targets: inOrder,
    tests,
    wasm,
    cudaNamespace,
    wgslPrefix,
    ...(given.wgslF16 && { wgslF16: true }),
  };
}
