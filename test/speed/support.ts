/** Conversions that take the SIMD paths which random ones seldom reach. */
import { defaultCast, NAN_RULES } from "../../generator/model/conversion.ts";
import { builtIn, castBetween, named } from "../support/specs.ts";

/** Every packed layout, read and written. */
export function everyPacking() {
  const widths = [1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15];
  const layouts = [...widths.map((bits) => [bits, "dense"]), [2, "high-first"], [4, "high-first"]];
  return layouts.flatMap(([bits, packing], at) => {
    const narrow = { kind: "integer", name: `packed${bits}`, bits, signed: false };
    const wide = builtIn(["u8", "u16", "u32"][Math.max(at % 3, Number(bits > 8))]);
    const pack = { ...defaultCast(wide, narrow), overflow: "wrap" };
    return [
      { ...named(`pack${at}`, pack, [1]), packing: { from: "padded", to: packing } },
      {
        ...named(`unpack${at}`, defaultCast(narrow, wide), [1]),
        packing: { from: packing, to: "padded" },
      },
    ];
  });
}

const OPTIONS = [
  ...[...NAN_RULES, { positive: 0x7e01n, negative: 0x12n }].map((nan) => ({ nan })),
  { overflow: "saturate", nan: "payload-quiet" },
  { overflow: "saturate-propagate" },
  { rounding: "toward-zero" },
  { rounding: "toward-positive", overflow: "saturate" },
  { rounding: "toward-negative", nan: "keep-sign" },
];

function withOptions(from, to) {
  return OPTIONS.map((options, at) =>
    named(`${from}_${to}_option${at}`, castBetween(from, to, options), [1]),
  );
}

/** From 16 bits to f32, which work in halves. */
export function widenings() {
  return [...withOptions("f16", "f32"), ...withOptions("bf16", "f32")];
}

/** Those that F16C does, and their neighbours that it must not. */
export function halfConversions() {
  return [...withOptions("f16", "f32"), ...withOptions("f32", "f16")];
}
