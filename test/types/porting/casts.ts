/** Cases for `cast`: every pair of types, other options, and vectors. */
import { codeMask, sameEncoding } from "../../../generator/model/format.ts";
import { converted, inputsFor, TYPES } from "./subjects.ts";

/** The docs' exceptions: a code that only changes its type, and a type's own conversion to a float. */
function expected(from, to, code, options) {
  const [source, target] = [TYPES[from], TYPES[to]];
  const renames =
    sameEncoding(source.format, target.format) &&
    [source.origin, target.origin].includes("vendor") &&
    target.nan === "canonical";
  if (!options && (from === to || renames)) return code & codeMask(target.format);
  const isOwn = source.origin === "generated" && ["float", "double"].includes(to);
  return converted(from, to, code, isOwn ? { nan: source.nan } : options);
}

function argumentsOf(to, { rounding, overflow } = {}) {
  const options = [rounding && `rounding::${rounding}`, overflow && `overflow::${overflow}`];
  return [to, ...options.filter(Boolean)].join(", ").replaceAll("-", "_");
}

function scalar(from, to, options) {
  return {
    body: `return bits(cast<${argumentsOf(to, options)}>(as<${from}>(i)));`,
    checks: inputsFor(from, to, 300).map((code) => [[code], expected(from, to, code, options)]),
  };
}

const NAMES = Object.keys(TYPES);

export const PAIRS = NAMES.flatMap((from) => NAMES.map((to) => () => scalar(from, to)));

export const OPTIONS = [
  ...["float", "double", "__half", "tf32_t"].flatMap((from) =>
    ["signed char", "int", "unsigned", "unsigned long"].map((to) => [
      from,
      to,
      { rounding: "toward-zero" },
    ]),
  ),
  ["int", "signed char", { overflow: "wrap" }],
  ["double", "__nv_fp8_e5m2", { overflow: "ieee" }],
  // The spec has this rounding only from f32.
  ...["double", "int", "unsigned long", "bf16_t", "e10m21_t", "__nv_bfloat16"].flatMap((from) =>
    ["f16_t", "__half"].map((to) => [from, to, { rounding: "toward-positive" }]),
  ),
].map((each) => () => scalar(...each));

/** Lane `k` holds `i`, and the others `j`. The source is made, and the result read, by `[]` alone. */
function vector(kind, from, to, length, written = to) {
  const codes = inputsFor(from, to, 200);
  const [source, result] = [from, to].map((lane) => `${kind}<${lane}, ${length}>`);
  const through = written === to ? `cast<${to}>(v)` : `cast<${result}>(cast<${written}>(v))`;
  return {
    body: `${source} v{};
      for (int at = 0; at < ${length}; ++at) v[at] = as<${from}>(at == int(k) ? i : j);
      const ${result} r = ${through};
      return bits(r[int(k)]);`,
    checks: codes.map((code, at) => [
      [code, codes.at(-1 - at), BigInt(at % length)],
      expected(from, to, code),
    ]),
  };
}

export const VECTORS = [
  ["vec", "float", "e4m3_t", 16],
  ["vec", "float", "e4m3_t", 23],
  ["vec", "float", "e2m1_t", 8],
  ["vec", "e5m2_t", "float", 7],
  ["vec", "kept_t", "float", 2],
  ["vec", "kept_t", "cut_t", 4],
  ["vec", "double", "bf16_t", 3],
  ["vec", "i4_t", "f16_t", 11],
  ["vec", "e4m3_t", "bf16_t", 8],
  ["vec", "f16_t", "f16_t", 2],
  ["vec", "float", "signed char", 4],
  ["vec", "float", "__half", 2, "__half2"],
  ["vec", "float", "__nv_bfloat16", 4, "__nv_bfloat162"],
  ["vec", "e4m3_t", "__half", 4, "vec<__half2, 2>"],
  ["vec", "float", "__nv_fp8_e5m2", 4, "__nv_fp8x4_e5m2"],
  ["vec", "float", "__nv_fp6_e2m3", 4, "__nv_fp6x2_e2m3"],
  ["vec", "float", "__nv_fp4_e2m1", 8, "__nv_fp4x4_e2m1"],
  ["packed_vec", "float", "e2m1_t", 16],
  ["packed_vec", "float", "e3m2_t", 7],
  ["packed_vec", "e3m2_t", "float", 16],
  ["packed_vec", "i4_t", "f16_t", 14],
  ["packed_vec", "nibble_t", "float", 11],
  ["packed_vec", "float", "nibble_t", 9],
  ["packed_vec", "nibble_t", "i4_t", 8],
].map((each) => () => vector(...each));
