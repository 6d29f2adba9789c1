/** The C++ types under test, and what the reference says of them. */
import { loadSpecs } from "../../../generator/index.ts";
import { defaultCast } from "../../../generator/model/conversion.ts";
import { BINARY64 } from "../../../generator/model/format.ts";
import { referenceCast, testInputs } from "../../../generator/reference/index.ts";
import { operandOf, referenceOperation } from "../../../generator/reference/operations.ts";

export const SPEC = {
  formats: { e10m21: { exponentBits: 10, mantissaBits: 21, nanEncoding: "ieee" } },
  types: [
    ..."f16 bf16 tf32 e4m3 e5m2 ue8m0 e3m2 e2m1 i4 e10m21".split(" ").map((format) => ({ format })),
    { name: "kept", format: "f16", nan: "payload", overflow: "saturate" },
    { name: "cut", format: "e4m3fnuz", nan: "keep-sign", rounding: "toward-zero" },
    { name: "nibble", format: "u4", overflow: "wrap", packing: "high-first" },
    { name: "whole", format: "i32" },
  ],
  conversions: [
    { from: "f32", to: "e4m3", width: 16, scaled: "multiply" },
    { from: "f32", to: "f16", rounding: "toward-positive" },
    { from: "f32", to: "e2m1" },
    { from: "i4", to: "f16", width: [3, 8] },
    { from: "f16", to: "bf16" },
  ],
};

const load = (spec) => loadSpecs([{ path: "scratch.json", text: JSON.stringify(spec) }])[0];

function builtIn(origin, entries) {
  return entries.map(([cpp, from, options]) => {
    const [{ from: format }] = load({ conversions: [{ from, to: "e3m4" }] }).conversions;
    return [cpp, { ...defaultCast(BINARY64, format), ...options, format, origin }];
  });
}

export const TYPES = Object.fromEntries([
  ...builtIn("language", [
    ["float", "f32"],
    ["double", "f64"],
    ["signed char", "i8"],
    ["unsigned short", "u16"],
    ["int", "i32"],
    ["unsigned", "u32"],
    ["long long", "i64"],
    ["unsigned long", "u64"],
  ]),
  ...builtIn("vendor", [
    ["__half", "f16"],
    ["__nv_bfloat16", "bf16"],
    ["__nv_fp8_e4m3", "e4m3"],
    ["__nv_fp8_e5m2", "e5m2", { overflow: "saturate" }],
    ["__nv_fp8_e8m0", "ue8m0", { rounding: "toward-positive" }],
    ["__nv_fp6_e3m2", "e3m2"],
    ["__nv_fp6_e2m3", "e2m3"],
    ["__nv_fp4_e2m1", "e2m1"],
  ]),
  ...load(SPEC).types.map((type) => [`${type.name}_t`, { ...type, origin: "generated" }]),
]);

export function castOf(from, to, options = {}) {
  return { ...TYPES[to], ...options, from: TYPES[from].format, to: TYPES[to].format };
}

export function converted(from, to, code, options) {
  return referenceCast(castOf(from, to, options), code);
}

export function operated(type, operation, ...codes) {
  const operands = codes.map((code) => operandOf(TYPES[type].format, code));
  return BigInt(referenceOperation(TYPES[type], operation)(...operands));
}

/** About `count` of the inputs that are hard for this pair. The stride falls on each side of a boundary in turn. */
export function inputsFor(from, to, count) {
  const all = testInputs(castOf(from, to));
  const stride = 6 * Math.floor(all.length / count / 6) + 1;
  return [...all.filter((_, at) => at % stride === 0 || at === all.length - 1)];
}
