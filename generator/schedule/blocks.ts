/** Decodes one block, or one word of it, within a user's own kernel. */
import { Kernel } from "../ir/kernel/builder.ts";
import type { KernelFunction } from "../ir/kernel/function.ts";
import { linear, type Linear } from "../ir/linear.ts";
import { Natural } from "../ir/natural.ts";
import { WORD_BITS } from "../ir/node.ts";
import { readBits } from "../kernels/bits.ts";
import { Evaluator } from "../kernels/evaluate.ts";
import type { Dialect } from "../kernels/frame.ts";
import { startsOf } from "../kernels/layout.ts";
import { geometryOf, type Block } from "../model/block.ts";
import {
  recordBytes,
  shorthandOf,
  takesTensorScale,
  type RecordFormula,
} from "../model/formula/formula.ts";
import { formulaOf } from "../model/formula/shorthand.ts";
import type { Read, Term } from "../model/formula/term.ts";
import { runLength } from "./serial.ts";

/** A shorthand's scale is passed apart from its elements, wherever they lie. */
function fieldsOf(block: Block): { scale: Read; code: Read } {
  const [scale, code] = formulaOf(block).quantizer!.stores.map(({ place }) => place);
  return { scale: scale!, code: code! };
}

/** Takes the parameters that follow the stored bits. A value's `source` reads its fields, or is a shorthand's code. */
function evaluatorOf(
  kernel: Kernel,
  formula: RecordFormula,
  { method }: Dialect,
): (i: Linear, source: Natural | ((term: Read, address: Linear) => Natural)) => Natural {
  const block = shorthandOf(formula);
  const scale = block && kernel.parameter("scale");
  const tensorScale = takesTensorScale(formula) && kernel.parameter("tensorScale");
  return (i, source) => {
    const given = new Map<Term, Natural | undefined>(block && [[fieldsOf(block).scale, scale]]);
    if (source instanceof Natural) given.set(fieldsOf(block!).code, source);
    return new Evaluator({
      graph: kernel.graph,
      formula,
      method,
      variables: { i, ...(tensorScale && { tensorScale }) },
      given: (term) => given.get(term),
      ...(!(source instanceof Natural) && { read: source }),
    }).value();
  };
}

/** From a record's bytes, or a shorthand's elements and scale, to the bits of its values. */
export function blockDecoder(formula: RecordFormula, dialect: Dialect): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const block = shorthandOf(formula);
  const { elementStart, elementBytes } = block
    ? geometryOf(block)
    : { elementStart: 0, elementBytes: recordBytes(formula.tensors[0]!) };
  const length = Math.ceil(elementBytes / 4);
  const passed =
    dialect.unit === 8
      ? kernel.buffer(block ? "elements" : "bytes")
      : kernel.buffer("words", { unit: 32, place: "local", length });
  const valueAt = evaluatorOf(kernel, formula, dialect);
  // WGSL indexes only a variable by what is not constant.
  const stored =
    dialect.unit === 8 ? passed : { ...kernel.array("stored", length, passed), isWritten: false };
  const bits = kernel.array("bits", formula.extent);
  const size = runLength(formula);
  const decode = (i: Linear): void =>
    kernel.store(
      bits,
      i,
      valueAt(i, ({ width }, address) =>
        readBits(kernel, stored, address.minus(8 * elementStart), width),
      ),
    );
  const unrolled = { isUnrolled: true };
  kernel.loop(
    "run",
    formula.extent / size,
    (run) => kernel.loop("lane", size, (lane) => decode(run.times(size).plus(lane)), unrolled),
    unrolled,
  );
  kernel.return(bits);
  return kernel.finish();
}

/** Whether every word holds whole elements. */
export function hasWordDecoder(block: Block): boolean {
  return WORD_BITS % geometryOf(block).elements.storedBits === 0;
}

/** Where the codes of a word lie, in the order of their values. Any block that fills words has the same order. */
export function shiftsInWord(block: Block): number[] {
  const { elementStart, elements } = geometryOf(block);
  const whole = { ...block, size: (2 * WORD_BITS) / elements.storedBits };
  const starts = startsOf(formulaOf(whole), fieldsOf(whole).code).map(
    (start) => start - 8 * elementStart,
  );
  return starts.filter((start) => start < WORD_BITS);
}

/** From one word of a shorthand's elements, and its scale, to the bits of their values. */
export function wordDecoder(block: Block, dialect: Dialect): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const word = kernel.parameter("word");
  const valueAt = evaluatorOf(kernel, formulaOf(block) as RecordFormula, dialect);
  const shifts = shiftsInWord(block);
  const bits = kernel.array("bits", shifts.length);
  // The step ignores what lies above a code. Read as a field, the word would be taken to fit one.
  shifts.forEach((shift, at) =>
    kernel.store(bits, at, valueAt(linear(kernel.graph, 0), word.shr(shift))),
  );
  kernel.return(bits);
  return kernel.finish();
}
