/** Readers in WGSL, which work on four lanes at a time and see a tensor as words. */
import { floatBits, floatMagnitude } from "../../algorithms/binary32.ts";
import { callOf, convertBy } from "../../algorithms/callees.ts";
import { convert, onlyLengthens } from "../../algorithms/convert.ts";
import { signAt } from "../../algorithms/unpack.ts";
import { isVector, LANES } from "../../ir/floats.ts";
import type { KernelFunction } from "../../ir/kernel/function.ts";
import type { Linear } from "../../ir/linear.ts";
import { natural, Natural, type Operand } from "../../ir/natural.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { reachable } from "../../ir/program.ts";
import type { Evaluator } from "../../kernels/evaluate.ts";
import { isExactAndNormal, SIGN } from "../../kernels/floats.ts";
import type { Dialect } from "../../kernels/frame.ts";
import type { Window } from "../../kernels/windows.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32, magnitudeBits, minNormalExponent, ones } from "../../model/format.ts";
import { unitExponent, type FloatFormat } from "../../model/format.ts";
import { RUN, shorthandOf, type Formula } from "../../model/formula/formula.ts";
import { withPlainValue } from "../../model/formula/shorthand.ts";
import type { Term } from "../../model/formula/term.ts";
import { variableName } from "../../model/names.ts";
import { onFloats, Reader, type Rows, type Shortcuts } from "./frame.ts";

const QUAD = [0, 1, 2, 3];
/** A subnormal scale is raised by this power of two, and the levels are lowered by it. */
const LIFT = 32;

function lanesOf(reader: Reader, lane: (at: number) => Operand): Natural {
  const words = QUAD.map((at) => natural(reader.graph, lane(at)));
  const [{ word: first, lo }] = words as [Natural];
  if (
    words.every(
      (each) => each.word === first || (each.isConstant && first.op === "const" && each.lo === lo),
    )
  )
    return words[0]!;
  const largest = words.map(({ hi }) => hi).reduce((a, b) => (a > b ? a : b));
  return callOf({ key: LANES, routine: LANES }, words).atMost(largest);
}

/** A window's words, from whichever byte it starts at. No word is loaded that has none of its bytes. */
function wordsOf(reader: Reader, { read, start, bytes, phase }: Window): Natural[] {
  const buffer = reader.tensors.get(read.tensor)!;
  const { quotient: first, remainder: lead } = start.divide(4);
  const most = Math.min(lead.hi, 4 - Math.min(lead.evenness, 4));
  const name = (end: string): string => variableName(`${read.name ?? "code"}_${end}`);
  const stored = (at: number): Natural => {
    const isCertain = 4 * at < lead.lo + bytes;
    const index = isCertain ? first.plus(at) : first.plus(lead.plus(bytes - 1).over(4));
    return reader.load(buffer, index).named(name(most > 0 ? "stored" : "word"));
  };
  const [down, up] = [lead.times(8), lead.times(-8).plus(WORD_BITS)];
  return Array.from({ length: Math.ceil(bytes / 4) }, (_, at) => {
    const lower = stored(at).shr(down.word().named(name("lead")));
    // No shift may be by 32.
    const raised = (next: Natural): Natural =>
      lead.lo > 0 ? next.shl(up.word()) : next.shl(8).low(WORD_BITS).shl(up.minus(8).word());
    const goesOn = most > 0 && most + bytes > 4 * (at + 1);
    const word = goesOn ? lower.or(raised(stored(at + 1)).low(WORD_BITS)) : lower;
    return word.shr(phase.word()).named(name("word"));
  });
}

function fieldOf(reader: Reader, window: Window, words: readonly Natural[], quad: number): Natural {
  const { width } = window.read;
  const placeOf = (at: number): [word: number, bit: number] => {
    const offset = window.offsets[4 * quad + at]!;
    return [Math.floor(offset / WORD_BITS), offset % WORD_BITS];
  };
  const straddles = (at: number): boolean => placeOf(at)[1] + width > WORD_BITS;
  const own = lanesOf(reader, (at) => words[placeOf(at)[0]]!);
  const next = lanesOf(reader, (at) => (straddles(at) ? words[placeOf(at)[0] + 1]! : 0));
  const lower = own.shr(lanesOf(reader, (at) => placeOf(at)[1]));
  const upper = next.shl(lanesOf(reader, (at) => (straddles(at) ? WORD_BITS - placeOf(at)[1] : 0)));
  return lower.or(upper.low(WORD_BITS)).low(width);
}

/** A narrow float's finite values, with no subnormal f32 on the way: a GPU may flush those. */
function minifloatValue(format: FloatFormat, code: Natural): Natural {
  const { mantissaBits, paddingBits, bias } = format;
  const fields = code.and(ones(magnitudeBits(format)) << BigInt(paddingBits));
  const rebias = BigInt(BINARY32.bias - bias) << BigInt(BINARY32.mantissaBits);
  const moved = fields.shl(BINARY32.mantissaBits - mantissaBits - paddingBits);
  const normal = onFloats("number", moved.plus(rebias)).named("asNormal");
  // A subnormal has no leading one. Any other value only grows by this.
  const least = natural(code.graph, floatBits(2 ** minNormalExponent(format)));
  const size = onFloats(
    "smaller",
    normal,
    onFloats("minus", onFloats("plus", normal, normal), least),
  );
  return format.signed ? onFloats("number", size.or(signAt(format, code, WORD_BITS - 1))) : size;
}

function decoded(reader: Reader, dialect: Dialect, term: Term, at: Evaluator): Natural | undefined {
  if (term.op !== "decode" || term.format.kind !== "float") return undefined;
  const { format } = term;
  const code = at.word(term.args[0]!);
  if (code.isConstant) return undefined;
  const isNarrow =
    format.hasZero &&
    format.mantissaBits <= BINARY32.mantissaBits &&
    isExactAndNormal({ ...reader.exactness(term), unit: unitExponent(format) - 1 }) &&
    reader.exactness(term).largest < 2 ** (BINARY32.bias - 2);
  if (isNarrow && isVector(code.word)) return minifloatValue(format, code);
  // With its NaN left as it is, a format such as bf16 is only shifted.
  const shift = { ...defaultCast(format, BINARY32), nan: "payload" } as const;
  const bits = onlyLengthens(shift)
    ? convert(shift, code, code, "integer")
    : convertBy(dialect.method, defaultCast(format, BINARY32), code, code);
  return onFloats("number", bits);
}

/** A scale that is a subnormal power of two can still make normal values. */
function lifted(reader: Reader, term: Term, at: Evaluator): Natural | undefined {
  const isTiny = (arg: Term): boolean =>
    arg.op === "decode" &&
    reader.exactness(arg).precision === 1 &&
    reader.exactness(arg).unit < minNormalExponent(BINARY32);
  const scale = term.op === "*" && term.type === "float" ? term.args.find(isTiny) : undefined;
  const level = term.args.find((arg) => arg !== scale);
  if (
    !scale ||
    !level ||
    at.word(scale).isConstant ||
    reader.exactness(level).unit - LIFT < minNormalExponent(BINARY32)
  )
    return undefined;
  // As a float it might already be flushed.
  const bits = new Natural(reader.graph, at.word(scale).word.args.slice(0, 1)).named("scaleBits");
  const size = floatMagnitude(bits);
  const isSubnormal = size.isUnder(1n << BigInt(BINARY32.mantissaBits)).named("isSubnormal");
  const unit = natural(reader.graph, floatBits(2 ** (unitExponent(BINARY32) + LIFT)));
  const raised = onFloats("times", size.toFloat(), unit).or(bits.and(SIGN));
  const lowering = onFloats("number", isSubnormal.select(floatBits(2 ** -LIFT), floatBits(1)));
  const lowered = onFloats("times", at.word(level), lowering.named("lowering"));
  return onFloats("times", lowered, isSubnormal.select(raised, bits).named("raised"));
}

/** Returns `values`, whose eight entries are vectors of four floats. */
export function quadReader(formula: Formula, given: Dialect, rows: Rows): KernelFunction {
  // A reader stands alone, so it cannot call a shorthand's public steps.
  const hasSteps = shorthandOf(formula) && withPlainValue(formula) === formula;
  const dialect = hasSteps
    ? { ...given, method: { strategy: "integer", multiplies: false } as const }
    : given;
  const reader = new Reader(formula, dialect, rows);
  const values = reader.array("values", RUN / QUAD.length);
  const shortcuts: Shortcuts = {
    given: (term, at) => decoded(reader, dialect, term, at) ?? lifted(reader, term, at),
  };
  const laneAt = (quad: Linear): Linear => quad.times(4).plus(lanesOf(reader, (at) => at));
  const store = (quad: Linear, value: Natural): void => {
    // These are taken lane by lane.
    for (const { op, callee, args } of reachable([value.word])) {
      const isScalar = op === "load" || (callee && "cast" in callee);
      if (isScalar && isVector(args[0]!))
        reader.graph.name(args[0]!, op === "load" ? "places" : "codes");
    }
    reader.store(values, quad, value);
  };

  if (rows === "ragged") {
    reader.loop("quad", values.length!, (quad) =>
      store(quad, reader.raggedValue(laneAt(quad), shortcuts)),
    );
  } else {
    const words = new Map(
      [...reader.windows].map(([read, window]) => [read, wordsOf(reader, window)]),
    );
    for (let quad = 0; quad < values.length!; quad++) {
      const field: Shortcuts["field"] = (read) =>
        words.has(read)
          ? fieldOf(reader, reader.windows.get(read)!, words.get(read)!, quad)
          : undefined;
      const at = reader.atLane(laneAt(reader.number(quad)), { ...shortcuts, field });
      store(reader.number(quad), at.word(reader.formula.value));
    }
  }
  reader.return(values);
  return reader.finish();
}
