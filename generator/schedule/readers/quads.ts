/** Readers in WGSL, which work on four lanes at a time. */
import { floatBits, floatMagnitude } from "../../algorithms/binary32.ts";
import { convertBy } from "../../algorithms/callees.ts";
import { convert, onlyLengthens } from "../../algorithms/convert.ts";
import { isVector } from "../../ir/floats.ts";
import type { KernelFunction } from "../../ir/kernel/function.ts";
import { natural, Natural } from "../../ir/natural.ts";
import { reachable } from "../../ir/program.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import { SIGN } from "../../kernels/floats.ts";
import type { Dialect } from "../../kernels/frame.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32, minNormalExponent, unitExponent } from "../../model/format.ts";
import { RUN, shorthandOf, type Formula } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import type { Read, Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { onFloats, Reader, type Rows, type Shortcuts } from "./frame.ts";
import { fieldOf, lanesOf, levelsAt, narrowFloat, narrowFormatOf, QUAD } from "./in-place.ts";
import type { Factor } from "./in-place.ts";
import { withFloatZeroPoints } from "./lanes.ts";
import { levelsOf } from "./levels.ts";
import { loadWords } from "./words.ts";

/** A subnormal scale is raised by this power of two, and the levels are lowered by it. */
const LIFT = 32;

function decoded(reader: Reader, term: Term, at: Evaluator): Natural | undefined {
  if (term.op !== "decode" || term.format.kind !== "float") return undefined;
  const code = at.word(term.args[0]!).named(variableName(`${term.name ?? term.format.name}_code`));
  if (code.isConstant) return undefined;
  const narrow = narrowFormatOf(reader, term);
  if (narrow) return narrowFloat(narrow, code);
  // With its NaN left as it is, a format such as bf16 is only shifted.
  const cast = defaultCast(term.format, BINARY32);
  const shift = { ...cast, nan: "payload" } as const;
  const bits = onlyLengthens(shift)
    ? convert(shift, code, code, "integer")
    : convertBy(reader.dialect.method, cast, code, code);
  return onFloats("number", bits);
}

/** A scale that is a subnormal power of two can still make normal values. */
function lifted(reader: Reader, term: Term, at: Evaluator): Natural | undefined {
  const lowest = minNormalExponent(BINARY32);
  const isTiny = (arg: Term): boolean => {
    const { precision, unit } = reader.exactness(arg);
    return arg.op === "decode" && precision === 1 && unit < lowest;
  };
  const scale = term.op === "*" && term.type === "float" ? term.args.find(isTiny) : undefined;
  const level = term.args.find((arg) => arg !== scale);
  if (!scale || !level || at.word(scale).isConstant) return undefined;
  if (reader.exactness(level).unit - LIFT < lowest) return undefined;

  // As a float it might already be flushed.
  const bits = new Natural(reader.graph, at.word(scale).word.args).named("scaleBits");
  const size = floatMagnitude(bits).named("scaleSize");
  const isSubnormal = size.isUnder(floatBits(2 ** lowest)).named("isSubnormal");
  const unit = natural(reader.graph, floatBits(2 ** (unitExponent(BINARY32) + LIFT)));
  const raised = onFloats("times", size.toFloat(), unit).or(bits.and(SIGN));
  const lowering = onFloats("number", isSubnormal.select(floatBits(2 ** -LIFT), floatBits(1)));
  const lowered = onFloats("times", at.word(level), lowering.named("lowering"));
  const factor = onFloats("number", isSubnormal.select(raised, bits)).named("raised");
  return onFloats("times", lowered, factor);
}

function readerOf(
  formula: Formula,
  dialect: Dialect,
  rows: Rows,
): [Reader, Required<Shortcuts>["given"]] {
  // A reader stands alone, so it cannot call a shorthand's public steps.
  const hasSteps = shorthandOf(formula) && withPlainValue(formula) === formula;
  const method = hasSteps ? ({ strategy: "integer", multiplies: false } as const) : dialect.method;
  const reader = new Reader(formula, { ...dialect, method }, rows);
  return [reader, (term, at) => decoded(reader, term, at) ?? lifted(reader, term, at)];
}

/** Runs `return` on eight vectors of four floats. As a variable, some drivers would keep them in memory. */
export function quadReader(formula: Formula, dialect: Dialect): KernelFunction {
  const [reader, natively] = readerOf(formula, dialect, "whole");
  const { windows, fields } = loadWords(reader);
  const value = withFloatZeroPoints(reader);
  const levels = new Map(levelsOf(reader, windows, value).map((level) => [level.term, level]));
  const quads = Array.from({ length: RUN / QUAD.length }, (_, quad) => {
    const field: Shortcuts["field"] = (read) =>
      windows.has(read) ? fieldOf(reader, windows.get(read)!, quad) : fields.get(read);
    const inPlace = (term: Term, factor?: Factor): Natural | undefined => {
      const level = levels.get(term);
      return level && levelsAt(reader, level, windows.get(level.code as Read), quad, factor);
    };
    const scaled = (term: Term, at: Evaluator): Natural | undefined => {
      const isProduct = term.op === "*" && term.type === "float";
      const level = isProduct ? term.args.find((arg) => levels.has(arg)) : undefined;
      const scale = level && term.args.find((arg) => arg !== level);
      if (scale?.type !== "float" || isVector(at.word(scale).word)) return undefined;
      return inPlace(level!, { value: at.word(scale), exactness: reader.exactness(scale) });
    };
    const given: Shortcuts["given"] = (term, at) =>
      inPlace(term) ?? scaled(term, at) ?? natively(term, at);
    const lane = reader.number(lanesOf(reader, (at) => at)).plus(4 * quad);
    return reader
      .atLane(lane, { given, field })
      .word(value)
      .named(`from${4 * quad}`);
  });
  // These are taken lane by lane, so their operands need names.
  for (const { op, callee, args } of reachable(quads.map(({ word }) => word))) {
    const isScalar = op === "load" || (callee && "cast" in callee);
    if (isScalar && isVector(args[0]!))
      reader.graph.name(args[0]!, op === "load" ? "places" : "codes");
  }
  reader.run("return", [], ...quads);
  return reader.finish();
}

/**
 * A matrix's reader. `whole` declares the values, from a row and a run. Where rows are ragged it gets
 * the first of each, and a loop replaces them: a branch around it would slow a software driver.
 */
export function anyWidthReader(formula: Formula, dialect: Dialect): KernelFunction {
  const [reader, given] = readerOf(formula, dialect, "ragged");
  const values = reader.buffer("values", { unit: 32, place: "local", isWritten: true });
  const isWhole = reader.shape!.cols.modulo(RUN).equals(0).named("isWhole");
  const place = ["r", "run"].map(
    (name) => new Natural(reader.graph, [reader.parameterNamed(name)]),
  );
  reader.run("whole", [], values, ...place.map((each) => isWhole.select(each, 0)));
  reader.loop("lane", isWhole.select(0, RUN).named("raggedLanes"), (lane) =>
    reader.store(values, lane, reader.raggedValue(lane, { given })),
  );
  reader.return(values);
  return reader.finish();
}
