/** The kernels of conversions.cuh: ours and CUTLASS's, for each pair of formats that it can convert. */

const CUTLASS_TYPES: Record<string, readonly [type: string, bits: number]> = {
  i2: ["cutlass::int2b_t", 2],
  u2: ["cutlass::uint2b_t", 2],
  i4: ["cutlass::int4b_t", 4],
  u4: ["cutlass::uint4b_t", 4],
  i8: ["int8_t", 8],
  u8: ["uint8_t", 8],
  e2m1: ["cutlass::float_e2m1_t", 4],
  e4m3: ["cutlass::float_e4m3_t", 8],
  e5m2: ["cutlass::float_e5m2_t", 8],
  f16: ["cutlass::half_t", 16],
  bf16: ["cutlass::bfloat16_t", 16],
  f32: ["float", 32],
};

const isInteger = (format: string): boolean => /^[iu]/.test(format);
const bitsOf = (format: string): number => CUTLASS_TYPES[format]![1];

/** CUTLASS 4.3.5 has no converter that compiles for the others. */
function hasPeer(from: string, to: string): boolean {
  if (isInteger(to) && bitsOf(to) < 8) return ["i8", "u8", "f32"].includes(from);
  return to !== "e2m1" || !["u2", "u4"].includes(from);
}

const FORMATS = Object.keys(CUTLASS_TYPES);
const PAIRS = FORMATS.flatMap((from) =>
  FORMATS.filter((to) => to !== from && hasPeer(from, to)).map((to) => ({ from, to })),
);

const nameOf = ({ from, to }: (typeof PAIRS)[number]): string => `packed_${from}_to_${to}`;
export const PACKED_NAMES = PAIRS.map(nameOf);

/** Entries of a spec that do as CUTLASS does: integers wrap, fp8 saturates, and bf16 keeps its NaNs. */
export const PACKED_CONVERSIONS = PAIRS.map((pair) => ({
  ...pair,
  name: nameOf(pair),
  width: 16,
  only: "vector",
  ...(isInteger(pair.from) && isInteger(pair.to) && { overflow: "wrap" }),
  ...(pair.to === "e5m2" && { overflow: "saturate" }),
  ...(pair.from === "bf16" && pair.to === "f32" && { nan: "payload" }),
}));

function ownType(format: string): string {
  if (format === "f32") return "narrowcast::vec<float, 16>";
  return bitsOf(format) === 2 ? "unsigned" : `narrowcast::vec<unsigned, ${bitsOf(format) / 2}>`;
}

/** `<name>` and `<name>_cutlass`. */
export function conversionKernels(): string {
  return PAIRS.map((pair) => {
    const [name, bits] = [nameOf(pair), `${bitsOf(pair.from)}, ${bitsOf(pair.to)}`];
    const [from, to] = [pair.from, pair.to].map((format) => CUTLASS_TYPES[format]![0]);
    return `using ${name}_ours = ${ownType(pair.from)};
using ${name}_theirs = cutlass::Array<${from}, 16>;
CONVERSION_KERNEL(${name}, ${bits}, ${name}_ours, narrowcast::${name}_x16)
CONVERSION_KERNEL(${name}_cutlass, ${bits}, ${name}_theirs, by_cutlass<${to}, ${from}>)
`;
  }).join("");
}
