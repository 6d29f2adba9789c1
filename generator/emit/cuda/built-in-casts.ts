/** The few conversions that `cast` always has. templates/cuda/library/cast.hbs joins them into all the others. */
import { WORD_BITS } from "../../ir/node.ts";
import { integer } from "../../machines/ptx/formats.ts";
import { defaultCast, type Cast, type Conversion } from "../../model/conversion.ts";
import { BINARY32, BINARY64, codeBits, hasNan, type Format } from "../../model/format.ts";
import { conversionAs, conversionFrom, type NumberType } from "../../model/type.ts";
import { isExact } from "../types/exactness.ts";
import { sideOf } from "../types/functions.ts";
import { offerToCast } from "./cast.ts";
import type { CudaFile } from "./file.ts";
import { declareScalar } from "./functions.ts";
import { enumerator } from "./tags.ts";
import { VENDORS } from "./vendor.ts";

const [I32, I64, U64] = [
  { ...integer(32, true), name: "i32" },
  { ...integer(64, true), name: "i64" },
  integer(64, false),
];

function cast(from: Format, to: Format, options: Partial<Cast> = {}): Cast {
  return { ...defaultCast(from, to), ...options };
}

const WIDENINGS = [
  cast(BINARY32, BINARY64),
  ...VENDORS.map(({ format }) => cast(format, BINARY32)),
];

const BUILT_IN: readonly Cast[] = [
  ...WIDENINGS,
  ...VENDORS.map(({ format, options }) => cast(BINARY32, format, options)),
  ...[BINARY64, I32, I64, U64].map((from) => cast(from, BINARY32)),
  ...[BINARY64, I64, U64].map((from) => cast(from, BINARY32, { rounding: "to-odd" })),
  ...[I64, U64].map((from) => cast(from, BINARY64)),
  ...(["nearest-even", "toward-zero"] as const).flatMap((rounding) => [
    cast(BINARY32, I32, { rounding }),
    cast(BINARY64, I64, { rounding }),
    cast(BINARY64, U64, { rounding }),
  ]),
];

function keepingNans(widening: Cast): Cast[] {
  return hasNan(widening.from) ? [{ ...widening, nan: "payload" }] : [];
}

/**
 * Every header with `cast` carries these, so those that kernels seldom need go without the device's
 * instructions. A type or a conversion of the spec brings them. Rounding to odd is better without: it folds for a constant.
 */
function isCommon({ from, to, rounding }: Cast): boolean {
  const isRare = (format: Format): boolean =>
    format.kind === "float" ? codeBits(format) < 8 || !format.signed : format.bits > 32;
  return !isRare(from) && !isRare(to) && rounding !== "to-odd";
}

function offerHelper(
  file: CudaFile,
  given: Cast,
  usesInstructions: boolean,
  source = given.from.name,
): string {
  const usual = defaultCast(given.from, given.to);
  const options = (["rounding", "overflow", "nan"] as const)
    .filter((option) => given[option] !== usual[option])
    .map((option) => enumerator(given[option] as string));
  const conversion: Conversion = {
    ...given,
    name: ["cast", source, "to", given.to.name, ...options].join("_"),
    packing: { from: "padded", to: "padded" },
    widths: [],
    isHelper: true,
  };
  declareScalar(file, conversion, undefined, { isConstant: true, usesInstructions });
  const hasPairs = usesInstructions && codeBits(given.to) < codeBits(given.from);
  return offerToCast(file, conversion, {
    widths: () => (hasPairs ? [2] : []),
    isFallback: !usesInstructions,
  });
}

/** Gives their keys. Call it last, so that a spec's own conversions stand in for them. */
export function offerBuiltIns(file: CudaFile): string[] {
  // Only a type with a rule of its own asks for a NaN's sign and payload.
  const needsNans = file.spec.types.some(({ nan }) => nan !== "canonical");
  return [...BUILT_IN, ...(needsNans ? WIDENINGS.flatMap(keepingNans) : [])].map((each) =>
    offerHelper(file, each, isCommon(each)),
  );
}

/** From f32, and to the narrowest of the language's floats that holds the type. Gives their keys. */
export function offerType(file: CudaFile, type: NumberType): string[] {
  const wide = isExact(type.format, BINARY32) ? "f32" : "f64";
  const own = conversionAs(type, wide);
  const widening = cast(type.format, own.to);
  const inWord = WORD_BITS / sideOf(type).storedBits;
  return [
    ...[conversionFrom(type, "f32"), own].map((each) =>
      offerToCast(file, each, { widths: () => [2, inWord] }),
    ),
    ...[widening, ...keepingNans(widening)].map((each) =>
      offerHelper(file, each, true, `${type.name}_t`),
    ),
  ];
}
