import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { read, ROOT } from "../cli/support.ts";

const GENERATOR = join(ROOT, "generator");
const page = read(join(ROOT, "docs/architecture.md"));

const [layerTable] = /^\| In `generator\/` [^]*?\n\n/m.exec(page);
const allowed = new Map(
  [...layerTable.matchAll(/^\| `([a-z/]+)\/` +\|.*\|(.*)\|$/gm)].map(([, layer, imports]) => [
    layer,
    imports.includes("anything") ? undefined : (imports.match(/[a-z/]+/g) ?? []),
  ]),
);

function filesIn(folder, extension) {
  return readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(extension));
}

function importsOf(from, text) {
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => [from, relative(GENERATOR, join(GENERATOR, dirname(from), fileName))]);
}

const files = filesIn(GENERATOR, ".ts");
const imports = files.flatMap((from) => importsOf(from, read(join(GENERATOR, from))));

const layerOf = (path) => [...allowed.keys()].findLast((layer) => path.startsWith(`${layer}/`));

function isAllowed([from, to]) {
  const [source, target] = [layerOf(from), layerOf(to)];
  return source === target || (allowed.get(source)?.includes(target) ?? true);
}

test("every import of the generator goes the way that docs/architecture.md allows", () => {
  expect(files.filter((path) => !layerOf(path))).toEqual(["index.ts"]);
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
});

test("docs/architecture.md allows no import that the generator does without", () => {
  const used = new Set(imports.map((pair) => pair.map(layerOf).join(" to ")));
  const listed = [...allowed].flatMap(([from, targets = []]) =>
    targets.map((to) => `${from} to ${to}`),
  );
  expect(listed.filter((pair) => !used.has(pair))).toEqual([]);
});

test.for([
  ["link/module.ts", "../model/spec.ts"],
  ["kernels/bits.ts", "../schedule/serial.ts"],
  ["machines/x86.ts", "../kernels/reduce.ts"],
  ["schedule/gpu.ts", "../emit/plan.ts"],
  ["reference/formula.ts", "../kernels/evaluate.ts"],
  ["emit/golden/blocks.ts", "../../algorithms/round.ts"],
])("%s may not import %s", ([from, path]) => {
  expect(importsOf(from, `import { planted } from "${path}";`).map(isAllowed)).toEqual([false]);
});

test("the files that docs/architecture.md names exist", () => {
  const paths = page.match(/(?<=`)(generator|templates|specs|test|tools)\/[^`]*/g);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

/** What it takes to read a formula's terms, to find a field's bits, or to build a loop. */
const KERNEL_PARTS =
  /^(model\/formula\/(term|bounds)|ir\/(linear|kernel\/builder)|kernels\/(?!(frame|shape)\.))/;

function buildsKernels([from, to]) {
  return /^emit\/(?!blocks\/|golden\/)\w+\//.test(from) && KERNEL_PARTS.test(to);
}

test("no target imports the parts that kernels are built from", () => {
  expect(imports.filter(buildsKernels)).toEqual([]);
  const planted = importsOf("emit/wgsl/blocks.ts", 'import "../../kernels/reduce.ts";');
  expect(planted.filter(buildsKernels)).toHaveLength(1);
});

// Text cannot show that it is free of arithmetic, so these are its usual marks.
const FLOAT_FIELD_MASK = /0x0*(7f+|7f80+|7fc0+|7c00)u?\b/i;
const MAX_INSTRUCTION = /_mm\d*_max_|\dx\d+\.p?max|atomicMax|fmaxf?\(/;
const RUNNING_EXTREME = /\b(\w+) = [$\w.]*(max|min)\((\1\b|.*, \1\))/i;

function holdsArithmetic(line) {
  return [FLOAT_FIELD_MASK, MAX_INSTRUCTION, RUNNING_EXTREME].some((mark) => mark.test(line));
}

test("no template masks a float's fields, or searches for an extreme", () => {
  const folder = join(ROOT, "templates");
  const lines = filesIn(folder, ".hbs").flatMap((path) =>
    read(join(folder, path))
      .split("\n")
      .map((line) => `${path}: ${line}`),
  );
  expect(lines.filter(holdsArithmetic)).toEqual([]);
});

test.for([
  "const unsigned magnitude = bits & 0x7fffffffu;",
  "lanes = _mm256_max_epu32(lanes, next);",
  "(i32x4.max_u (local.get $a) (local.get $b))",
  "largest = $umax(largest, magnitude);",
  "lowest = Math.min(value, lowest);",
])("a template may not hold %s", (line) => {
  expect(holdsArithmetic(line)).toBe(true);
});
