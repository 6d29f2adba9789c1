/** Formats and options as C++ spells them in template arguments. */
import { refer } from "../../link/reference.ts";
import * as ptx from "../../machines/ptx/formats.ts";
import type { Policy } from "../../model/conversion.ts";
import { sameEncoding, type FloatFormat, type Format } from "../../model/format.ts";

export function enumerator(option: string): string {
  return option.replaceAll("-", "_");
}

const NAMED = [
  ptx.F64,
  ptx.F32,
  ptx.F16,
  ptx.BF16,
  ptx.E4M3,
  ptx.E5M2,
  ptx.UE8M0,
  ptx.E3M2,
  ptx.E2M3,
  ptx.E2M1,
];

/** The formats that every header with `cast` speaks of have short names. */
export const FORMAT_ALIASES = NAMED.map((format) => ({
  name: formatTag(format),
  tag: floatTag(format),
}));

/** An incomplete type that stands for a format. It goes by facts, since two runs may share a name. */
export function formatTag(format: Format): string {
  if (format.kind === "integer") return `integer_format<${format.bits}, ${format.signed}>`;
  const known = NAMED.find((each) => sameEncoding(each, format));
  return known ? `format_${known.name}` : floatTag(format);
}

function floatTag(format: FloatFormat): string {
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
        ? nan === "canonical" || nan === "payload"
          ? `nan_${nan}`
          : refer(`nan_${enumerator(nan)}`)
        : `${refer("nan_codes")}<0x${nan.positive.toString(16)}, 0x${nan.negative.toString(16)}>`,
  };
}
