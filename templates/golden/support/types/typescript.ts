/** Runs the generated TypeScript types, with WebAssembly and without. */
import { javascriptRunners } from "../javascript.ts";
import { symbol, type Exports } from "../modules.ts";
import { expectSame, hex, withCheck } from "./checks.ts";
import { elementCount, functionName, wordsOf } from "./subject.ts";
import type { Access, Call, NumberType, TypeSession, TypeSubject } from "./subject.ts";

export interface NumberArray extends Iterable<number> {
  readonly length: number;
  getCode(index: number): number;
  setCode(index: number, code: number): void;
  set(index: number, value: number): void;
  set(values: ArrayLike<number>): void;
  subarray(begin: number, end?: number): NumberArray;
  toFloat64Array(): Float64Array;
}

type ArrayClass = new (source: number | ArrayBufferLike) => NumberArray;

/** Long enough for WebAssembly. */
const BULK_LENGTH = 300;

function lookUp<Export>(exports: Exports, name: string): Export {
  if (!(name in exports)) throw new Error(`${name} is not exported`);
  return exports[name] as Export;
}

function arrayClass(exports: Exports, type: NumberType): ArrayClass {
  const name = symbol(type, "Array");
  return lookUp(exports, name[0]!.toUpperCase() + name.slice(1));
}

function apply(exports: Exports, type: NumberType, { name, inputs, addends }: Call): Uint32Array {
  const callee = symbol({ name: functionName(type, name) }, "");
  const operate = lookUp<(a: number | bigint, b?: number, c?: number) => number | bigint>(
    exports,
    callee,
  );
  const outputs = new Uint32Array(inputs.length);
  const [wideInputs, wideOutputs] = [inputs, outputs].map((x) => new BigUint64Array(x.buffer));
  const takesBigint = name === "from_f64";
  for (let at = 0; at < inputs.length; at += 2) {
    const result = takesBigint
      ? operate(wideInputs![at / 2]!)
      : operate(inputs[at]!, inputs[at + 1], addends[at / 2]);
    if (typeof result === "bigint") wideOutputs![at / 2] = result;
    else outputs[at] = result;
    // A negative number would pass for a word.
    if (result < 0) outputs[at + 1] = -1;
  }
  return outputs;
}

/** With `viaViews`, each element is reached through a view that starts a few elements before it. */
function access(exports: Exports, viaViews: boolean): Access {
  const reach = (array: NumberArray, index: number): [NumberArray, number] => {
    const start = viaViews ? Math.max(index - ((index >> 3) % 3), 0) : 0;
    return [viaViews ? array.subarray(start) : array, index - start];
  };
  return {
    title: viaViews ? "subarray" : "getCode and setCode",
    async read(type, bytes) {
      const array = new (arrayClass(exports, type))(bytes.slice().buffer);
      return new Uint32Array(elementCount(type, bytes)).map((_, index) => {
        const [view, at] = reach(array, index);
        return view.getCode(at);
      });
    },
    async write(type, bytes, { indices, codes }) {
      const copy = bytes.slice();
      const array = new (arrayClass(exports, type))(copy.buffer);
      for (const [turn, index] of indices.entries()) {
        const [view, at] = reach(array, index);
        view.setCode(at, codes[turn]!);
      }
      return copy;
    },
  };
}

/** Numbers into and out of a view that starts within a byte, in bulk and one by one. */
function checkNumbers(exports: Exports, type: TypeSubject): void {
  const find = (name: string) => type.operations().find((each) => each.name === name)!;
  const [from, as] = [find("from_f64"), find("as_f64")];
  const viewOf = (length: number) => new (arrayClass(exports, type))(length + 3).subarray(3);
  const cycled = (picks: number[]): number[] =>
    Array.from(
      { length: Math.max(picks.length, BULK_LENGTH) },
      (_, at) => picks[at % picks.length]!,
    );

  // An engine may change a NaN's sign and payload whenever it handles one as a number.
  const numbers = new Float64Array(from.inputs.slice().buffer);
  const picks = cycled([...numbers.keys()].filter((at) => !Number.isNaN(numbers[at])));
  const [together, singly] = [viewOf(picks.length), viewOf(picks.length)];
  together.set(Float64Array.from(picks, (pick) => numbers[pick]!));
  picks.forEach((pick, at) => singly.set(at, numbers[pick]!));
  const expected = picks.map((pick) => Number(from.results[pick]));
  for (const array of [together, singly]) {
    const codes = picks.map((_, at) => array.getCode(at));
    expectSame(`${type.name} through set`, "element", codes, expected);
  }

  const [codes, values] = [wordsOf(as.inputs), new Float64Array(as.results.slice().buffer)];
  const order = cycled([...values.keys()]);
  const array = viewOf(order.length);
  order.forEach((pick, at) => array.setCode(at, codes[2 * pick]!));
  for (const read of [array.toFloat64Array(), [...array]]) {
    const wrong = order.findIndex((pick, at) => !Object.is(read[at], values[pick]));
    if (wrong < 0) continue;
    const pick = order[wrong]!;
    const code = hex(codes[2 * pick]!);
    throw new Error(`${type.name} ${code} reads as ${read[wrong]}, expected ${values[pick]}`);
  }
}

/** A finite value's text must read back as its code. */
function checkText(exports: Exports, type: TypeSubject): void {
  const encode = lookUp<(value: number) => number>(exports, symbol(type, "Encode"));
  const toText = lookUp<(code: number) => string>(exports, symbol(type, "ToString"));
  const { inputs, results } = type.operations().find(({ name }) => name === "as_f64")!;
  const values = new Float64Array(results.slice().buffer);
  for (const [at, code] of Array.from(inputs, Number).entries()) {
    const text = toText(code);
    if (!Number.isFinite(values[at]) || encode(Number(text)) === code) continue;
    throw new Error(`${type.name} ${hex(code)} prints as ${text}, which reads as another code`);
  }
}

/** Only bulk work differs with WebAssembly. */
export const { ts, js } = javascriptRunners<TypeSubject, TypeSession>({
  session: ({ exports, hasWasm, run }) =>
    withCheck({
      has: (operation) => !hasWasm && !/_[iu]\d\d$/.test(operation),
      apply: async (type, calls) => calls.map((call) => apply(exports, type, call)),
      accesses: hasWasm ? [] : [access(exports, false), access(exports, true)],
      checkMore(type) {
        run(type, BULK_LENGTH, () => checkNumbers(exports, type));
        if (!hasWasm) checkText(exports, type);
      },
    }),
});
