/** The vector functions of one conversion. Each level of hardware works on whole registers, pairs or elements. */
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
import { pathsOf, type Path } from "../../schedule/ptx/paths.ts";
import { registerPaths } from "../../schedule/registers/conversions.ts";
import { LEVELS, type Level } from "../../machines/ptx/table.ts";
import { printPath } from "./hardware/print.ts";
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
  const { name, isHelper } = plan.conversion;
  const scalar = refer(`${isHelper ? name : entryKey(name)}_bits`);
  return sourceCodes(plan, width).map((code, lane) => `${scalar}(${code}${random(lane)})`);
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

function identityOf({ conversion: { name, packing, isHelper } }: Plan): string {
  return isHelper ? `helper ${name} ${packing.from} ${packing.to}` : name;
}

/** The function for `width` elements. It is private unless the spec asks for it. */
export function vectorFunction(file: CudaFile, plan: Plan, width: number, scope = "own::"): string {
  const { name, widths } = plan.conversion;
  // Qualified, since a `vec` may come from a header of the first release that has the same function.
  if (widths.includes(width) && asksFor(plan.conversion, "vector"))
    return scope + refer(entryKey(`${name}_x${width}`));
  return helper(
    file.module,
    width === 2 ? `${name}_pair` : `${name}_by${width}`,
    (self) => vectorCode(file, plan, width, self),
    `${width} of ${identityOf(plan)}`,
  );
}

export function registerPathsOf(plan: Plan, width: number): Map<Level, Path> {
  const { from } = plan;
  if (width === 1) return new Map();
  return registerPaths(plan, width, {
    word: isInWords(from) ? wordOf(from, width) : (lane) => sourceCodes(plan, width)[lane]!,
    random: (lane) => `random[${lane}]`,
  });
}

/** Whether some device converts that many elements faster together than one by one. */
export function gainsByVectors(plan: Plan, width: number): boolean {
  return pathsOf(plan).pair.length > 0 || registerPathsOf(plan, width).size > 0;
}

/** A side whose elements are pairs of the given side's. */
function inPairs(side: Side): Side {
  const bits = 2 * side.storedBits;
  return { ...side, codeBits: bits, storedBits: bits, highFirst: false };
}

/** Instructions can address a half or a byte of a register, where that is what a pair fills. */
function pairsInWord(side: Side): number {
  return WORD_BITS / (2 * side.storedBits);
}

function unpackPairs(side: Side, width: number): string[] {
  const [count, word] = [Math.floor(width / 2), wordOf(side, width)];
  if (pairsInWord(side) === 2)
    return times(count, (at) =>
      at % 2 ? `${refer("upper_half")}(${word(at >> 1)})` : word(at >> 1),
    );
  if (pairsInWord(side) === 4)
    return times(count, (at) => `${refer("byte_of")}<${at % 4}>(${word(at >> 2)})`);
  return unpacking(printCuda, inPairs(side), count, WORD_BITS, word);
}

function packPairs(side: Side, width: number, pairs: readonly string[]): string[] {
  const [words, perWord] = [wordsHolding(side, width), pairsInWord(side)];
  if (perWord !== 2 && perWord !== 4)
    return packing(printCuda, inPairs(side), pairs, WORD_BITS).slice(0, words);
  return times(words, (word) => {
    const parts = pairs.slice(perWord * word, perWord * (word + 1));
    const join = refer(perWord === 2 ? "join_halves" : "join_bytes");
    return parts.length > 1 ? `${join}(${times(perWord, (at) => parts[at] ?? "0u")})` : parts[0]!;
  });
}

function pairSources(plan: Plan, width: number): string[] {
  const { from } = plan;
  const lane = (index: number): string => `${parameterOf(plan)}[${index}]`;
  return isInWords(from)
    ? unpackPairs(from, width)
    : times(width >> 1, (at) => `${vectorType(from, 2)}{{${lane(2 * at)}, ${lane(2 * at + 1)}}}`);
}

function byPairs(plan: Plan, width: number, pair: string): VectorBody {
  const { to } = plan;
  const count = Math.floor(width / 2);
  const calls = pairSources(plan, width).map((source) => `${pair}(${source})`);
  const tail = width % 2 === 1 ? scalarCalls(plan, width).slice(-1) : [];

  if (!isInWords(to)) {
    const lanes = times(2 * count, (at) => `pairs[${at >> 1}][${at % 2}]`);
    return {
      statements: `const ${vectorType(to, 2)} pairs[] = {${calls.join(", ")}};\n`,
      results: [...lanes, ...tail.map((code) => asValue(to, code))],
    };
  }
  const slots = [...calls, ...tail.flatMap((code) => packing(printCuda, to, [code], WORD_BITS))];
  // Given these in an array, ptxas spends a move on fp4.
  if (pairsInWord(to) === 4) return { statements: "", results: packPairs(to, width, slots) };
  const names = slots.map((_, at) => `pairs[${at}]`);
  return {
    statements: `const unsigned pairs[] = {${slots.join(", ")}};\n`,
    results: packPairs(to, width, names),
  };
}

function printed({ module }: CudaFile, { to }: Plan, path: Path, above?: string): VectorBody {
  const { statements, results } = printPath(module, path, above);
  return {
    statements,
    results: isInWords(to) ? results : results.map((code) => asValue(to, code)),
  };
}

function onPair(file: CudaFile, plan: Plan, path: Path, above?: string): VectorBody {
  const { from } = plan;
  const [first, second] = sourceCodes(plan, 2);
  const lanes = isInWords(from)
    ? ""
    : `const ${codeType(from)} first = ${first};\nconst ${codeType(from)} second = ${second};\n`;
  const { statements, results } = printed(file, plan, path, above);
  return { statements: lanes + statements, results };
}

function endsInChain({ program }: Path): boolean {
  const instruction = calleeOf(program.results[0]!);
  return typeof instruction === "object" && instruction.operands === "chained";
}

/** Where `cvt.pack` ends the conversion, each one shifts those before it up. */
function byChain(file: CudaFile, plan: Plan, width: number, path: Path): VectorBody {
  const { conversion, from, to } = plan;
  const name = `${conversion.name}_below`;
  const link: string = file.module.declare({
    names: [name],
    key: `chain of ${identityOf(plan)} at ${path.level}`,
    visibility: "private",
    when: "instructions",
    code() {
      const { statements, results } = onPair(file, plan, path, "above");
      const parameter = `${vectorType(from, 2)} ${parameterOf(plan)}`;
      return render("cuda/chain", { name: link, parameter, statements, result: results[0] });
    },
  });
  const [sources, perWord] = [pairSources(plan, width), pairsInWord(to)];
  const results = times(wordsHolding(to, width), (word) =>
    sources
      .slice(word * perWord, (word + 1) * perWord)
      .reduceRight((above, source) => `${link}(${source}, ${above})`, "0u"),
  );
  return { statements: "", results };
}

interface Branch extends VectorBody {
  readonly level: number;
}

/** The highest level comes first. `plain` serves below the last, and wherever nothing beats it. */
function branchesOf(
  file: CudaFile,
  plan: Plan,
  width: number,
  whole: Map<Level, Path>,
  plain: VectorBody,
): Branch[] {
  const bodyAt = (level: Level): VectorBody => {
    const pair = pathsOf(plan).pair.find((path) => path.level <= level);
    if (whole.has(level)) return printed(file, plan, whole.get(level)!);
    if (pair && width === 2) return onPair(file, plan, pair);
    return pair && endsInChain(pair) && width % 2 === 0 ? byChain(file, plan, width, pair) : plain;
  };
  const textOf = ({ statements, results }: VectorBody): string => statements + results.join();
  return LEVELS.map((level) => ({ level, ...bodyAt(level) }))
    .filter((branch, at, all) => textOf(branch) !== textOf(all[at - 1] ?? plain))
    .reverse();
}

/** With `helperName`, it is private. */
export function vectorCode(file: CudaFile, plan: Plan, width: number, helperName?: string): string {
  const { conversion, from, to, isStochastic } = plan;
  const whole = registerPathsOf(plan, width);
  const plain =
    width > 2 && pathsOf(plan).pair.length > 0 && whole.size < LEVELS.length
      ? byPairs(plan, width, vectorFunction(file, plan, 2))
      : byElements(plan, width);
  const toType = vectorType(to, width);
  const returning = <Body extends VectorBody>(body: Body): Body & { result: string } => ({
    ...body,
    result: isVec(to, width) ? `{{${body.results.join(", ")}}}` : body.results[0]!,
  });
  const branches = width > 1 ? branchesOf(file, plan, width, whole, plain) : [];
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
    body: returning(plain),
    members: hasBuiltIn && `{{${[..."xyzw".slice(0, width)].map((axis) => `values.${axis}`)}}}`,
    vendor: isPublic && width > 1 && vendorOverload(conversion.from, from, width),
  });
}
