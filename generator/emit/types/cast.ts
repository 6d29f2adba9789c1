/** `cast<To>` in C++: each conversion answers for its formats and options. */
import { createHash } from "node:crypto";
import {
  canFallOutside,
  isStochastic,
  NAN_RULES,
  OUTSIDE_RULES,
  OVERFLOWS,
  ROUNDINGS,
  type Conversion,
  type Policy,
} from "../../model/conversion.ts";
import { hasNan, NAN_ENCODINGS, type Format } from "../../model/format.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { nativeType } from "../../model/storage.ts";
import { baseSupport, guardPrefix, supportBlock } from "../cuda/support.ts";
import { codeType } from "../cuda/types.ts";
import { named, type Feature, type Piece } from "../feature.ts";
import { sidesOf } from "../plan.ts";
import { render } from "../templates.ts";
import { canOverflow, isExact } from "./exactness.ts";

function enumerator(option: string): string {
  return option.replaceAll("-", "_");
}

export function castSupport(options: EmitOptions): string {
  return supportBlock("types/cuda/cast", options, {
    roundings: ROUNDINGS.filter((rounding) => rounding !== "stochastic").map(enumerator),
    overflows: OVERFLOWS.map(enumerator),
    outsides: OUTSIDE_RULES,
    nanEncodings: NAN_ENCODINGS.map(enumerator),
    nanRules: NAN_RULES.map(enumerator),
  });
}

/** An incomplete type that stands for a format. It goes by facts, since two runs may share a name. */
export function formatTag(format: Format): string {
  if (format.kind === "integer") return `integer_format<${format.bits}, ${format.signed}>`;
  const native = nativeType(format);
  if (native) return `format_${native}`;
  const { exponentBits, mantissaBits, bias, nanEncoding, signed, hasZero, paddingBits } = format;
  const usual = [exponentBits, mantissaBits, bias, `nan_encoding::${enumerator(nanEncoding)}`];
  const rare = signed && hasZero && paddingBits === 0 ? [] : [signed, hasZero, paddingBits];
  return `float_format<${[...usual, ...rare].join(", ")}>`;
}

/** A policy as template arguments. */
export function optionArguments({ rounding, overflow, nan, outside }: Policy): {
  [Option in "rounding" | "overflow" | "outside" | "nan"]: string;
} {
  return {
    rounding: `rounding::${enumerator(rounding)}`,
    overflow: `overflow::${enumerator(overflow)}`,
    outside: `outside_rule::${outside}`,
    nan:
      typeof nan === "string"
        ? `nan_${enumerator(nan)}`
        : `nan_codes<0x${nan.positive.toString(16)}, 0x${nan.negative.toString(16)}>`,
  };
}

/** An option that cannot change a result stays a parameter, so that it matches whatever is asked. */
function specialisation(conversion: Conversion, options: EmitOptions): object {
  const { from, to } = conversion;
  const fixed = optionArguments(conversion);
  const slots = [
    ["rounding", "Rounding", !isExact(from, to) && fixed.rounding],
    ["overflow", "Overflow", canOverflow(from, to) && fixed.overflow],
    ["outside_rule", "Outside", canFallOutside(from, to) && fixed.outside],
    ["typename", "Nan", hasNan(from) && fixed.nan],
  ] as const;
  const tags = [from, to].map(formatTag);
  const key = [...tags, ...slots.map(([, parameter, given]) => given || parameter)];
  const digest = createHash("sha256").update(key.join()).digest("hex").slice(0, 12);
  const sides = sidesOf(conversion);
  return {
    name: conversion.name,
    guard: `${guardPrefix(options)}_CAST_${digest.toUpperCase()}`,
    parameters: slots.flatMap(([kind, parameter, given]) => (given ? [] : `${kind} ${parameter}`)),
    key,
    fromType: codeType(sides.from),
    toType: codeType(sides.to),
  };
}

/** `cast` has no way to ask for an intermediate format, or to pass a random number. */
function isCastable(conversion: Conversion): boolean {
  return conversion.via === undefined && !isStochastic(conversion);
}

function castPiece(conversions: readonly Conversion[], options: EmitOptions): Piece {
  const code = render("types/cuda/converters", {
    converters: conversions.map((conversion) => specialisation(conversion, options)),
  });
  return { code, support: [baseSupport(options), castSupport(options)] };
}

/** The formatter slows down on long pieces. */
const CONVERSIONS_PER_PIECE = 64;

export const cudaCasts: Feature = {
  names: () => named("file", ["cast", "rounding", "overflow"]),
  pieces(spec, options) {
    const castable = spec.conversions.filter(isCastable);
    const length = Math.ceil(castable.length / CONVERSIONS_PER_PIECE);
    return Array.from({ length }, (_, piece) => () => {
      const first = piece * CONVERSIONS_PER_PIECE;
      return castPiece(castable.slice(first, first + CONVERSIONS_PER_PIECE), options);
    });
  },
};
