/** The functions of NVIDIA's headers that perform a conversion: our peers in size and in speed. */
import * as ptx from "../../generator/machines/ptx/formats.ts";
import type { Cast, Overflow, Rounding } from "../../generator/model/conversion.ts";
import { codeBits, sameEncoding, type Format } from "../../generator/model/format.ts";
import type { Storage } from "../../generator/model/storage.ts";

export const VENDOR_INCLUDES = ["cuda_fp16", "cuda_bf16", "cuda_fp8", "cuda_fp6", "cuda_fp4", "mma"]
  .map((name) => `#include <${name}.h>`)
  .join("\n");

/** An expression in `x`, whose type is `takes`. Both hold their elements as an array does. */
export interface Call {
  readonly takes: string;
  readonly expression: string;
}

export interface Intrinsic {
  readonly from: Format;
  readonly to: Format;
  /** These two are absent where they make no difference. */
  readonly rounding?: Rounding;
  readonly overflow?: Overflow;
  readonly one: Call;
  readonly two?: Call;
  /** The first architecture that has it, unless all do. */
  readonly since?: number;
  /** Whether a NaN gives other bits than `nan: canonical`, so that we need a fix-up. */
  readonly hasOwnNan?: boolean;
}

const call = (takes: string, expression: string): Call => ({ takes, expression });

const MODES = {
  rn: "nearest-even",
  rz: "toward-zero",
  rd: "toward-negative",
  ru: "toward-positive",
} as const;
const NEAREST = { rounding: "nearest-even", overflow: "ieee" } as const;

const HALVES = [
  { format: ptx.F16, word: "half", type: "__half" },
  { format: ptx.BF16, word: "bfloat16", type: "__nv_bfloat16" },
];

function halves(): Intrinsic[] {
  return HALVES.flatMap(({ format, word, type }, index): Intrinsic[] => [
    ...Object.entries(MODES).map(([mode, rounding]) => ({
      ...{ from: ptx.F32, to: format, rounding, overflow: "ieee" as const },
      one: call("float", `__float2${word}_${mode}(x)`),
      ...(mode === "rn" && { two: call("float2", `__float22${word}2_rn(x)`) }),
    })),
    {
      ...{ from: ptx.F64, to: format, ...NEAREST, hasOwnNan: true },
      one: call("double", `__double2${word}(x)`),
    },
    {
      ...{ from: format, to: ptx.F32, overflow: "ieee", hasOwnNan: format === ptx.BF16 },
      one: call(type, `__${word}2float(x)`),
      two: call(`${type}2`, `__${word}22float2(x)`),
    },
    {
      ...{ from: HALVES[1 - index]!.format, to: format, ...NEAREST },
      one: call(HALVES[1 - index]!.type, `${type}(x)`),
    },
  ]);
}

function fromIntegers(): Intrinsic[] {
  const sources = [
    [ptx.integer(8, true), "signed char", "int"],
    [ptx.integer(8, false), "unsigned char", "uint"],
    [ptx.integer(32, true), "int", "int"],
    [ptx.integer(64, true), "long long", "ll"],
  ] as const;
  return sources.flatMap(([from, type, source]) =>
    [{ format: ptx.F32, word: "float" }, ...HALVES].map(({ format, word }) => ({
      ...{ from, to: format, ...NEAREST },
      one: call(type, `__${source}2${word}_rn(x)`),
    })),
  );
}

function encoders(to: Format, overflow: Overflow, options: string): Intrinsic[] {
  const bits = codeBits(to);
  const sources = [
    [ptx.F32, "float", "float", "float2"],
    [ptx.F64, "double", "double", "double2"],
    [ptx.F16, "halfraw", "__half_raw", "__half2_raw"],
    [ptx.BF16, "bfloat16raw", "__nv_bfloat16_raw", "__nv_bfloat162_raw"],
  ] as const;
  return sources.map(([from, word, one, two]) => ({
    ...{ from, to, rounding: "nearest-even", overflow },
    one: call(one, `__nv_cvt_${word}_to_fp${bits}(x, ${options})`),
    two: call(two, `__nv_cvt_${word}2_to_fp${bits}x2(x, ${options})`),
  }));
}

function decoders(from: Format, kind: string): Intrinsic[] {
  const family = `fp${codeBits(from)}`;
  const one = (wrap: string): Call =>
    call(
      `__nv_${family}_storage_t`,
      wrap.replace("$", `__nv_cvt_${family}_to_halfraw(x, ${kind})`),
    );
  const two = (wrap: string): Call =>
    call(
      `__nv_${family}x2_storage_t`,
      wrap.replace("$", `__nv_cvt_${family}x2_to_halfraw2(x, ${kind})`),
    );
  const exact = { from, overflow: "ieee" } as const;
  return [
    { ...exact, to: ptx.F16, one: one("$"), two: two("$") },
    { ...exact, to: ptx.F32, one: one("__half2float($)"), two: two("__half22float2($)") },
    { ...exact, to: ptx.BF16, one: call(`__nv_${family}_${from.name}`, "__nv_bfloat16(x)") },
  ];
}

function minifloats(): Intrinsic[] {
  return [ptx.E4M3, ptx.E5M2, ptx.E3M2, ptx.E2M3, ptx.E2M1].flatMap((format) => {
    const kind = `__NV_${format.name.toUpperCase()}`;
    const encoding =
      codeBits(format) === 8
        ? [
            ...encoders(format, "saturate", `__NV_SATFINITE, ${kind}`),
            ...encoders(format, "ieee", `__NV_NOSAT, ${kind}`),
          ]
        : encoders(format, "saturate", `${kind}, cudaRoundNearest`);
    return [...encoding, ...decoders(format, kind)];
  });
}

function scales(): Intrinsic[] {
  const modes = { cudaRoundZero: "toward-zero", cudaRoundPosInf: "toward-positive" } as const;
  return [
    ...Object.entries(modes).map(([mode, rounding]) => ({
      ...{ from: ptx.F32, to: ptx.UE8M0, rounding, overflow: "saturate" as const },
      one: call("float", `__nv_cvt_float_to_e8m0(x, __NV_SATFINITE, ${mode})`),
      two: call("float2", `__nv_cvt_float2_to_e8m0x2(x, __NV_SATFINITE, ${mode})`),
    })),
    {
      ...{ from: ptx.UE8M0, to: ptx.BF16 },
      one: call("__nv_fp8_storage_t", "__nv_cvt_e8m0_to_bf16raw(x)"),
      two: call("__nv_fp8x2_storage_t", "__nv_cvt_e8m0x2_to_bf162raw(x)"),
    },
    { from: ptx.UE8M0, to: ptx.F32, hasOwnNan: true, one: call("__nv_fp8_e8m0", "float(x)") },
  ];
}

const INTRINSICS: readonly Intrinsic[] = [
  ...halves(),
  ...fromIntegers(),
  ...minifloats(),
  ...scales(),
  {
    ...{ from: ptx.F32, to: ptx.TF32, rounding: "nearest-away", overflow: "ieee" },
    ...{ since: 80, hasOwnNan: true },
    one: call("float", "nvcuda::wmma::__float_to_tf32(x)"),
  },
];

export function intrinsicFor(cast: Cast): Intrinsic | undefined {
  if (cast.via || cast.nan !== "canonical" || cast.outside !== "magnitude") return undefined;
  return INTRINSICS.find(
    ({ from, to, rounding = cast.rounding, overflow = cast.overflow }) =>
      sameEncoding(from, cast.from) &&
      sameEncoding(to, cast.to) &&
      rounding === cast.rounding &&
      overflow === cast.overflow,
  );
}

/** NVIDIA's functions give a code a byte or more, but pack a pair of 4-bit codes, the first lowest. */
export function hasVendorLayout(side: Storage, lanes: number): boolean {
  return side.codeBits * lanes === 8 && lanes === 2
    ? side.isPacked && !side.highFirst
    : !side.isPacked;
}

/** The unsigned type of that many bits. */
export function holder(bits: number): string {
  return { 8: "unsigned char", 16: "unsigned short", 32: "unsigned" }[bits] ?? "unsigned long long";
}

/** Returns the call's bits as `type`, or zero where the architecture lacks the function. */
export function intrinsicBody({ since }: Intrinsic, { expression }: Call, type: string): string {
  const statement = `const auto result = ${expression}; ${type} bits; memcpy(&bits, &result, sizeof bits); return bits;`;
  if (since === undefined) return statement;
  return `\n#if __CUDA_ARCH__ >= ${since}0\n  ${statement}\n#else\n  return 0;\n#endif\n`;
}
