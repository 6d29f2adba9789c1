/** Expands `element`, `scale`, `size`, `scaleRule`, `layout` and `packing` to fields and a formula. */
import { geometryOf, hasTensorScale, type Block } from "../block.ts";
import { BYTE, codeMask, hasNegativeZero, isExactInBinary32, signMask } from "../format.ts";
import { shorthandOf, type Formula, type RecordFormula } from "./formula.ts";
import { binary, constant, decode, named, read, variable, when } from "./term.ts";
import type { StepName, Tensor, Term, TermType } from "./term.ts";

export function recordTensor(name: string, bytes: number): Tensor {
  return { key: name, name, format: BYTE, stride: 8, shape: [constant(bytes)] };
}

/** Where element `i`'s lowest bit lies among its block's elements. */
export function elementOffset(block: Block): Term {
  const { storedBits, highFirst } = geometryOf(block).elements;
  const i = variable("i");
  if (block.packing === "halves") {
    const half = block.size / 2;
    const byte = binary(binary(i, "%", half), "*", 8);
    return binary(byte, "+", binary(binary(i, "/", half), "*", storedBits));
  }
  if (!highFirst) return binary(i, "*", storedBits);
  const perByte = 8 / storedBits;
  const fromTop = binary(binary(perByte - 1, "-", binary(i, "%", perByte)), "*", storedBits);
  return binary(binary(binary(i, "/", perByte), "*", 8), "+", fromTop);
}

function step(name: StepName, type: TermType, ...args: Term[]): Term {
  return { op: "step", type, args, step: name };
}

function expand(block: Block): RecordFormula {
  const { scaleBytes, elementBytes, elementStart, elements } = geometryOf(block);
  const tensors =
    block.layout === "interleaved"
      ? [recordTensor("blocks", scaleBytes + elementBytes)]
      : [recordTensor("scales", scaleBytes), recordTensor("elements", elementBytes)];
  const scale = named("scale", read(tensors[0]!, [0], 0, 8 * scaleBytes));
  const code = named(
    "code",
    read(tensors.at(-1)!, [elementStart], elementOffset(block), elements.storedBits),
  );

  const tensorScale = hasTensorScale(block) ? [variable("tensorScale")] : [];
  const random = block.rounding === "stochastic" ? [variable("random")] : [];
  const reduction = block.scaleRule === "signed-max" ? "peak" : "amax";
  const extreme: Term = { op: "reduce", type: "float", args: [], reduction };
  const multiplier = named("multiplier", step("multiplier", "integer", extreme, ...tensorScale));
  const factor = named("factor", step("factor", "integer", scale, ...tensorScale));
  return {
    name: block.name,
    tensors,
    extent: block.size,
    value: step("decode", "float", code, factor),
    quantizer: {
      group: { values: block.size },
      stores: [
        { place: scale, code: named("scale", step("scale", "integer", extreme, ...tensorScale)) },
        {
          place: code,
          code: named("code", step("encode", "integer", variable("x"), multiplier, ...random)),
        },
      ],
    },
    source: block,
    only: block.only,
  };
}

function productOf(block: Block, { args: [code, factor] }: Term): Term {
  const { element, fractionBits, negativeZero } = block;
  const [scale, tensorScale] = factor!.args;
  const sign = Number(signMask(element));
  const fields = binary(code!, "&", Number(codeMask(element)));
  const whole =
    block.scaleRule === "signed-max" ? binary(fields, "-", sign) : decode(element, code!);
  const hidesZero = element.kind === "float" && !negativeZero && hasNegativeZero(element);
  const signed = hidesZero ? when(binary(fields, "==", sign), constant(0, "float"), whole) : whole;
  const level = fractionBits ? binary(signed, "*", constant(2 ** -fractionBits, "float")) : signed;
  const step = decode(block.scale, scale!);
  return binary(level, "*", named("factor", tensorScale ? binary(tensorScale, "*", step) : step));
}

const products = new WeakMap<Formula, Formula>();

/** The same format, with a shorthand's value as a plain product wherever f32 holds both its factors. */
export function withPlainValue(formula: Formula): Formula {
  const block = shorthandOf(formula);
  if (!block || ![block.element, block.scale].every(isExactInBinary32)) return formula;
  if (!products.has(formula))
    products.set(formula, { ...formula, value: productOf(block, formula.value) });
  return products.get(formula)!;
}

const expanded = new WeakMap<Block, RecordFormula>();

/** An entry of `blocks`, in either notation. */
export type BlockEntry = Block | Formula;

export function isShorthand(entry: BlockEntry): entry is Block {
  return "scaleRule" in entry;
}

export function formulaOf(entry: BlockEntry): Formula {
  if (!isShorthand(entry)) return entry;
  if (!expanded.has(entry)) expanded.set(entry, expand(entry));
  return expanded.get(entry)!;
}
