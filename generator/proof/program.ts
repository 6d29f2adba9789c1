/** A program of the IR as a subject, with every fact about it that printers rely on. */
import { evaluator } from "../ir/evaluate.ts";
import { WORD_BITS, WORD_MAX, type Node } from "../ir/node.ts";
import { reachable, type Program } from "../ir/program.ts";
import { addFloats, isFiniteF32 } from "./floats.ts";
import { Unmodelled, type Condition, type Run, type Subject } from "./subject.ts";
import { int, type Bool, type Int } from "./terms.ts";

const COUNT_BITS = Math.log2(WORD_BITS);

const word = (value: Int): Int => value.unsigned(WORD_BITS);
const flag = (value: Bool): Int => value.select(1, 0);

/** Keyed by any string: the IR also has operations that no conversion uses. */
const MEANINGS: Partial<Record<string, (a: Int, b: Int, c: Int) => Int>> = {
  add: (a, b) => word(a.plus(b)),
  sub: (a, b) => word(a.minus(b)),
  minus: (a, b) => word(a.minus(b)),
  mul: (a, b) => word(a.times(b)),
  and: (a, b) => a.and(b),
  or: (a, b) => a.or(b),
  xor: (a, b) => a.xor(b),
  shl: (a, count) => word(a.shl(count.unsigned(COUNT_BITS))),
  shr: (a, count) => a.shr(count.unsigned(COUNT_BITS)),
  min: (a, b) => a.min(b),
  max: (a, b) => a.max(b),
  clz: (a) => a.leadingZeros(WORD_BITS),
  fadd: addFloats,
  select: (test, a, b) => test.equals(1).select(a, b),
  eq: (a, b) => flag(a.equals(b)),
  ne: (a, b) => flag(a.equals(b).not()),
  lt: (a, b) => flag(a.isUnder(b)),
  le: (a, b) => flag(a.atMost(b)),
  gt: (a, b) => flag(a.exceeds(b)),
  ge: (a, b) => flag(a.atLeast(b)),
  not: (a) => a.xor(1),
  both: (a, b) => a.and(b),
  either: (a, b) => a.or(b),
};

function conditionsOf(node: Node, value: Int, args: readonly Int[]): Condition[] {
  const [a, b] = args as [Int, Int];
  const name = node.label?.name ?? node.text ?? `an unnamed ${node.op}`;
  const conditions: Condition[] = [];
  const require = (holds: Bool, fault: () => string): void =>
    void conditions.push({ holds, fault: () => `${name} ${fault()}` });

  if (node.op === "shl" || node.op === "shr") {
    require(b.isUnder(WORD_BITS), () => `shifts by ${b.value}`);
  } else if (node.op === "minus") {
    require(a.atLeast(b), () => `wraps: it is ${a.value} - ${b.value}`);
  } else if (node.op === "fadd") {
    require(isFiniteF32(a).and(isFiniteF32(b)), () => "adds an infinity or a NaN");
  }
  require(value.isWithin(node.lo, node.hi).and(value.and(WORD_MAX - node.mask).equals(0)), () =>
    `is ${value.value}, outside its stated bounds: ` +
    `${node.lo}..${node.hi} within the mask 0x${node.mask.toString(16)}`);
  return conditions;
}

/** The result has the words of all the program's, the first lowest. */
export function translate(program: Program, inputs: readonly Int[]): Run {
  const values = new Map(program.inputs.map((node, index) => [node, inputs[index]]));
  const valueOf = (node: Node): Int => values.get(node)!;
  const conditions = reachable(program.results).flatMap((node) => {
    const args = node.args.map(valueOf);
    if (node.op === "const") values.set(node, int(node.lo));
    else if (node.op !== "input")
      values.set(node, MEANINGS[node.op]?.(...(args as [Int, Int, Int])));
    if (!values.get(node)) {
      const what = node.op === "input" ? `input "${node.text}"` : `operation "${node.op}"`;
      throw new Unmodelled(`the prover does not know the ${what}`);
    }
    return conditionsOf(node, valueOf(node), args);
  });
  const words = program.results.map(valueOf);
  return { result: words.reduceRight((high, low) => high.shl(WORD_BITS).or(low)), conditions };
}

/** The program takes the words of a code of `inputBits`, lowest first, then any random word. */
export function programSubject(program: Program, inputBits: number): Subject {
  const inputsFor = (code: Int, random: Int): Int[] =>
    inputBits > WORD_BITS ? [word(code), code.shr(WORD_BITS), random] : [code, random];
  return {
    code: { bits: inputBits, signed: false },
    random: { bits: WORD_BITS, signed: false },
    run: (code, random) => translate(program, inputsFor(code, random)),
    replay(code, random) {
      const inputs = inputsFor(int(code), int(random));
      if (translate(program, inputs).conditions.some(({ holds }) => !holds.value)) return undefined;
      const words = evaluator(program)(inputs.map(({ value }) => Number(value)));
      return words.reduceRight((high, low) => (high << BigInt(WORD_BITS)) | BigInt(low), 0n);
    },
  };
}
