/** The vector functions of one conversion. Where instructions take pairs, all build on the pair. */
import { isInWords } from "../../algorithms/packing.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { asksFor } from "../../model/conversion.ts";
import { printCuda } from "../../print/cuda.ts";
import { helper } from "../output.ts";
import { packing, unpacking } from "../packing.ts";
import { times, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { vectorSummary, wordsHolding } from "../vectors.ts";
import { calleeOf } from "../../schedule/ptx/calls.ts";
import { pathsOf } from "../../schedule/ptx/paths.ts";
import { conversionWrapper, declareWrapper, printPath } from "./hardware/print.ts";
import type { CudaFile } from "./file.ts";
import { takesCodes } from "./refusals.ts";
import { asCode, asValue, codeType, isVec, vectorType } from "./types.ts";
import { vendorOverload } from "./vendor.ts";

/** Statements, then an expression for each word or lane of the result. */
interface VectorBody {
  readonly statements: string;
  readonly results: readonly string[];
}

function parameterOf({ from }: Plan): string {
  return from.isNative && !isInWords(from) ? "values" : "bits";
}

function wordOf(side: Side, width: number): (index: number) => string {
  return (index) => (wordsHolding(side, width) > 1 ? `bits[${index}]` : "bits");
}

function sourceCodes(plan: Plan, width: number): string[] {
  const { from } = plan;
  return isInWords(from)
    ? unpacking(printCuda, from, width, WORD_BITS, wordOf(from, width))
    : times(width, (lane) => asCode(from, `${parameterOf(plan)}[${lane}]`));
}

function scalarCalls(plan: Plan, width: number): string[] {
  const random = (lane: number): string => (plan.isStochastic ? `, random[${lane}]` : "");
  return sourceCodes(plan, width).map(
    (code, lane) => `${refer(entryKey(`${plan.conversion.name}_bits`))}(${code}${random(lane)})`,
  );
}

function byElements(plan: Plan, width: number): VectorBody {
  const { to } = plan;
  const calls = scalarCalls(plan, width);
  if (!isInWords(to)) return { statements: "", results: calls.map((code) => asValue(to, code)) };
  if (width === 1) return { statements: "", results: packing(printCuda, to, calls, WORD_BITS) };
  const codes = times(width, (lane) => `codes[${lane}]`);
  return {
    statements: `const unsigned codes[] = {${calls.join(", ")}};\n`,
    results: packing(printCuda, to, codes, WORD_BITS),
  };
}

/** The function for two elements, if the hardware has one. It is private unless the spec asks. */
export function pairFunction(file: CudaFile, plan: Plan): string | undefined {
  const { name, widths } = plan.conversion;
  if (pathsOf(plan).pair.length === 0) return undefined;
  // Qualified, since a `vec` may come from a header of the first release that has the same function.
  if (widths.includes(2) && asksFor(plan.conversion, "vector"))
    return `own::${refer(entryKey(`${name}_x2`))}`;
  return helper(
    file.module,
    `${name}_pair`,
    (self) => vectorCode(file, plan, 2, self),
    `pair ${name}`,
  );
}

/** A side whose elements are pairs of the given side's. */
function inPairs(side: Side): Side {
  const bits = 2 * side.storedBits;
  return { ...side, codeBits: bits, storedBits: bits, highFirst: false };
}

function pairFillsHalf(side: Side): boolean {
  return 4 * side.storedBits === WORD_BITS;
}

function unpackPairs(side: Side, width: number): string[] {
  const [count, word] = [Math.floor(width / 2), wordOf(side, width)];
  if (!pairFillsHalf(side)) return unpacking(printCuda, inPairs(side), count, WORD_BITS, word);
  return times(count, (at) =>
    at % 2 ? `${refer("upper_half")}(${word(at >> 1)})` : word(at >> 1),
  );
}

function packPairs(side: Side, width: number, pairs: readonly string[]): string[] {
  const words = wordsHolding(side, width);
  if (!pairFillsHalf(side))
    return packing(printCuda, inPairs(side), pairs, WORD_BITS).slice(0, words);
  return times(words, (word) => {
    const [lower, upper] = pairs.slice(2 * word);
    return upper ? `${refer("join_halves")}(${lower}, ${upper})` : lower!;
  });
}

function byPairs(plan: Plan, width: number, pair: string): VectorBody {
  const { from, to } = plan;
  const count = Math.floor(width / 2);
  const lane = (index: number): string => `${parameterOf(plan)}[${index}]`;
  const sources = isInWords(from)
    ? unpackPairs(from, width)
    : times(count, (at) => `${vectorType(from, 2)}{{${lane(2 * at)}, ${lane(2 * at + 1)}}}`);
  const calls = sources.map((source) => `${pair}(${source})`);
  const tail = width % 2 === 1 ? scalarCalls(plan, width).slice(-1) : [];

  if (!isInWords(to)) {
    const lanes = times(2 * count, (at) => `pairs[${at >> 1}][${at % 2}]`);
    return {
      statements: `const ${vectorType(to, 2)} pairs[] = {${calls.join(", ")}};\n`,
      results: [...lanes, ...tail.map((code) => asValue(to, code))],
    };
  }
  const slots = [...calls, ...tail.flatMap((code) => packing(printCuda, to, [code], WORD_BITS))];
  const names = slots.map((_, at) => `pairs[${at}]`);
  return {
    statements: `const unsigned pairs[] = {${slots.join(", ")}};\n`,
    results: packPairs(to, width, names),
  };
}

interface Branch extends VectorBody {
  readonly level: number;
}

/** Where `cvt.pack` is the whole conversion, each one shifts those before it up. */
function chainedBranches({ module }: CudaFile, plan: Plan, width: number): Branch[] {
  const { from, to } = plan;
  const [path] = pathsOf(plan).pair;
  const result = path?.program.results[0];
  const instruction = result && calleeOf(result);
  if (typeof instruction !== "object" || instruction.operands !== "chained") return [];
  if (isInWords(from) || result!.args.some((operand) => operand.args.length > 0)) return [];

  const codes = sourceCodes(plan, width);
  const perWord = WORD_BITS / to.storedBits;
  const statements: string[] = [];
  const results = times(wordsHolding(to, width), (word) => {
    const lanes = codes.slice(word * perWord, (word + 1) * perWord);
    const target = `words[${word}]`;
    for (let at = (lanes.length - 1) & ~1; at >= 0; at -= 2) {
      const operands = [lanes[at + 1] ?? "0u", lanes[at], target];
      statements.push(
        `${target} = ${declareWrapper(module, conversionWrapper(instruction))}(${operands.join(", ")});\n`,
      );
    }
    return target;
  });
  const declaration = `unsigned words[${results.length}] = {};\n`;
  return [{ level: path!.level, statements: declaration + statements.join(""), results }];
}

function pairBranches({ module }: CudaFile, plan: Plan): Branch[] {
  const { from, to } = plan;
  const [first, second] = sourceCodes(plan, 2);
  const lanes = isInWords(from)
    ? ""
    : `const ${codeType(from)} first = ${first};\nconst ${codeType(from)} second = ${second};\n`;
  return pathsOf(plan).pair.map((path) => {
    const { statements, results } = printPath(module, path);
    const values = isInWords(to) ? results : results.map((code) => asValue(to, code));
    return { level: path.level, statements: lanes + statements, results: values };
  });
}

/** With `helperName`, it is private. */
export function vectorCode(file: CudaFile, plan: Plan, width: number, helperName?: string): string {
  const { conversion, from, to, isStochastic } = plan;
  const pair = width > 2 ? pairFunction(file, plan) : undefined;
  const toType = vectorType(to, width);
  const returning = <Body extends VectorBody>(body: Body): Body & { result: string } => ({
    ...body,
    result: isVec(to, width) ? `{{${body.results.join(", ")}}}` : body.results[0]!,
  });
  const branches =
    width === 2 ? pairBranches(file, plan) : pair ? chainedBranches(file, plan, width) : [];
  const isPublic = helperName === undefined;
  const symbol = helperName ?? `${conversion.name}_x${width}`;
  const types = [
    vectorType(from, width),
    ...(isStochastic ? [`${refer("vec")}<unsigned, ${width}>`] : []),
  ];
  const hasBuiltIn = isPublic && from.unitType === "f32" && width >= 2 && width <= 4;
  return render("cuda/vector", {
    name: conversion.name,
    width,
    isPublic,
    refusals: takesCodes(symbol, types, isPublic && !isVec(from, width) ? [0] : []),
    symbol,
    isStochastic,
    summary: vectorSummary(from, to, width),
    parameter: parameterOf(plan),
    fromType: vectorType(from, width),
    toType,
    branches: branches.map(returning),
    body: returning(pair ? byPairs(plan, width, pair) : byElements(plan, width)),
    members: hasBuiltIn && `{{${[..."xyzw".slice(0, width)].map((axis) => `values.${axis}`)}}}`,
    vendor: isPublic && width > 1 && vendorOverload(conversion.from, from, width),
  });
}
