/**
 * What an entry means, in words that stay the same from version to version. Headers that agree on
 * them may stand in for each other.
 */
import type { Cast, Conversion, Policy } from "../../model/conversion.ts";
import { codeBits, isFractional, stepsInOne, type Format } from "../../model/format.ts";
import {
  formatsOf,
  shorthandOf,
  storedTerms,
  tablesOf,
  type Formula,
} from "../../model/formula/formula.ts";
import type { NumberType } from "../../model/type.ts";
import { digestOf } from "./file.ts";

function formatFacts(format: Format | undefined): unknown {
  if (format && isFractional(format))
    return [format.bits, format.signed, stepsInOne(format), format.normalized];
  if (format?.kind !== "float") return format && [codeBits(format), format.signed];
  const { exponentBits, mantissaBits, bias, nanEncoding, signed, hasZero, paddingBits } = format;
  return [exponentBits, mantissaBits, bias, nanEncoding, signed, hasZero, paddingBits];
}

/** A number by which headers of any version know a format. */
export function formatId(format: Format): string {
  return `0x${digestOf(formatFacts(format))}`;
}

function policyFacts({ rounding, randomBits, overflow, nan, outside }: Policy): unknown {
  return [
    rounding,
    rounding === "stochastic" && randomBits,
    overflow,
    typeof nan === "string" ? nan : [nan.positive, nan.negative],
    outside,
  ];
}

function castFacts(cast: Cast): unknown {
  return [[cast.from, cast.via, cast.to].map(formatFacts), policyFacts(cast)];
}

/** `symbol` is the first name of the form. Scalars do not depend on packing. */
export function conversionGuard(conversion: Conversion, symbol: string): string {
  const packing = symbol.endsWith("_bits") ? [] : [conversion.packing.from, conversion.packing.to];
  return `${symbol}_${digestOf([castFacts(conversion), packing])}`;
}

export function typeGuard(type: NumberType): string {
  return `${type.name}_t_${digestOf([formatFacts(type.format), policyFacts(type), type.packing])}`;
}

export function blockGuard(formula: Formula, symbol: string): string {
  const block = shorthandOf(formula);
  const options = block && [
    block.fractionBits,
    block.size,
    block.scaleRule,
    block.rounding,
    block.rounding === "stochastic" && block.randomBits,
    block.outside,
    block.negativeZero,
    block.layout,
    block.packing,
    ...[block.scaling, block.scaleOverflow, formula.rowsOf?.scaleLayout].filter(Boolean),
  ];
  const tables = tablesOf([formula.value, ...storedTerms(formula)]).map(({ entries }) => entries);
  const sizes = [
    formula.extent,
    formula.quantizer?.group,
    formula.quantizer?.padTo,
    formula.tensors.map(({ shape: [size] }) => size?.op === "constant" && size.value),
  ];
  return `${symbol}_${digestOf([formatsOf(formula).map(formatFacts), options ?? [formula.source, tables, sizes]])}`;
}
