/** Draws random types, generates them into scratch folders, and runs them with the golden runners. */
import { fileURLToPath } from "node:url";
import { beforeAll } from "vitest";
import { sideFacts } from "../../generator/emit/golden/subjects.ts";
import { typeCases } from "../../generator/emit/golden/type-cases.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { codeBits } from "../../generator/model/format.ts";
import { DEFAULT_EMIT_OPTIONS } from "../../generator/model/spec.ts";
import { nativeType } from "../../generator/model/storage.ts";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { drawConversion } from "../support/draw.ts";
import { RUNNERS, testOnEveryBackend } from "../support/runners.ts";
import { scratchFolder } from "../support/scratch.ts";
import { specText, writeFiles } from "../support/specs.ts";

export const GENERATED = fileURLToPath(new URL("../../generated", import.meta.url));

export const WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"];

export function seedOr(usual) {
  return Number(process.env["NARROWCAST_SEED"] ?? usual);
}

/** A spec with one type: the target of a random conversion, under that conversion's options. */
export function drawTypeSpec(dice, name, accepts = () => true) {
  for (;;) {
    const conversion = drawConversion(dice, name);
    const { to: format } = conversion;
    const isBuildable = codeBits(format) <= 32 && nativeType(format) !== "f32";
    if (!isBuildable || conversion.rounding === "stochastic" || !accepts(format)) continue;
    const { formats, conversions } = JSON.parse(specText([conversion]));
    const [{ rounding, overflow, nan, outside, packing }] = conversions;
    return {
      formats: format.name in formats ? { [format.name]: formats[format.name] } : {},
      types: [{ name, format: format.name, rounding, overflow, nan, outside, packing: packing.to }],
    };
  }
}

export function joinSpecs(specs) {
  return {
    formats: Object.assign({}, ...specs.map(({ formats }) => formats)),
    types: specs.flatMap(({ types }) => types),
  };
}

function sourceOf(spec) {
  return { path: "scratch.json", text: JSON.stringify(spec) };
}

export function typesOf(spec) {
  return loadSpecs([sourceOf(spec)])[0].types;
}

/** Its files exist once the enclosing `describe` starts. */
export function scratchFiles(spec, options = {}) {
  const folder = scratchFolder();
  beforeAll(async () =>
    writeFiles(folder, await generate([sourceOf(spec)], { tests: false, ...options })),
  );
  const { cudaNamespace, wgslPrefix } = { ...DEFAULT_EMIT_OPTIONS, ...options };
  return { folder, stem: "scratch", cudaNamespace, wgslPrefix };
}

export function subjectOf(type, operations) {
  const side = sideFacts(type.format, type.packing);
  const has = operations.map(({ name }) => name);
  return { name: type.name, side, renamed: type.renamed, has, operations: () => operations };
}

export function goldenSubject(type, seed) {
  const cases = typeCases(type, seed).map((each) => ({ ...each, name: each.operation }));
  return subjectOf(type, cases);
}

export function testTypesEverywhere(suite, machines) {
  testOnEveryBackend(suite, RUNNERS.types, machines);
}

/** Compiles C++ beside a folder's headers, runs it, and gives what it printed. */
export async function runCpp(folder, source, flags = []) {
  return (await run(await buildForHost(folder, source, flags), [])).toString();
}
