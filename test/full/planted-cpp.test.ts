// Each machine is seen to catch the faults that it is there for.
import { join } from "node:path";
import { expect, test } from "vitest";
import { blockCases, blockFacts } from "../../generator/emit/golden/blocks.ts";
import { amaxCase } from "../../generator/emit/golden/scaled.ts";
import { casesFor, factsOf, sideFacts } from "../../generator/emit/golden/subjects.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { DEFAULT_EMIT_OPTIONS } from "../../generator/model/spec.ts";
import { testInputs } from "../../generator/reference/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { write } from "../cli/support.ts";
import { ampere, blackwell, hopper } from "../cuda/emulator/machine.ts";
import {
  arm,
  fastMathArm,
  fastMathAvx2,
  fastMathPortable,
  olderX86,
  sanitizedX86,
} from "../support/machines.ts";
import { RUNNERS } from "../support/runners.ts";
import { scratchFolder } from "../support/scratch.ts";

/** A spec, the kind of its one entry, and that entry as a subject. */
function conversion(entry) {
  return {
    text: `conversions: [{ ${entry} }]`,
    kind: "conversions",
    subjectOf: ({ conversions: [only] }) => ({
      ...factsOf(only, false),
      cases: () => casesFor(only, testInputs(only)),
    }),
  };
}

function block(name, kind = "blocks", values = "f32") {
  return {
    text: `blocks: [${name}]`,
    kind,
    subjectOf({ blocks: [only] }) {
      const cases = blockCases(only).filter(({ format }) => format === values);
      return { ...blockFacts(only, false), cases: () => cases };
    },
  };
}

const amax = {
  text: "conversions: [{ from: f32, to: e4m3, scaled: true }]",
  kind: "searches",
  subjectOf: ({ conversions: [only] }) => amaxCase(only),
};

const atomicSet = {
  text: "types: [{ format: e2m1 }]",
  kind: "types",
  subjectOf: ({ types: [{ name, format, packing }] }) => ({
    name,
    side: sideFacts(format, packing),
    has: [],
    operations: () => [],
  }),
};

const narrow = conversion("from: f32, to: e4m3");
const widen = conversion("from: e4m3, to: f32");
// Its codes share bytes, so they are merged into what is there.
const nibbleTiles = block(
  '{ name: tiles, extends: fp8_block128, tensors: { weight: "e2m1[rows][cols]" } }',
  "matrices",
);
const tiledScales = block("{ extends: mxfp4, scaleLayout: tiled }", "matrices", "bf16");
const WRONG = /gave 0x|wrong bits|has the (scales|elements|blocks|values)/;
const OVERRUN = /AddressSanitizer: heap-buffer-overflow/;

/** The machine, the fault, what is run, the edit that plants it, and what is then said. */
// prettier-ignore
const PLANTS = [
  [ampere, "a tail that is one short", narrow, "umin(count - at, shape::piece)", "umin(count - at, shape::piece) - (count - at == 3u)", WRONG],
  [ampere, "a tail that is too long", narrow, "umin(count - at, shape::piece)", "shape::piece", OVERRUN],
  [hopper, "no __syncwarp after staging", widen, /if \(is_staged\) sync_warp\(\);(\s*NARROWCAST_UNROLL)/, "$1", WRONG],
  [hopper, "no __syncwarp before staging again", widen, /(\.read\(is_staged[^;]+;)\s*if \(is_staged\) sync_warp\(\);/, "$1", WRONG],
  [hopper, "no __syncwarp before copying out", narrow, /if \(is_staged\) sync_warp\(\);(\s*if constexpr)/, "$1", WRONG],
  [hopper, "no __syncwarp after copying out", narrow, /(= vector;\s*}\);)\s*if \(is_staged\) sync_warp\(\);/, "$1", WRONG],
  [hopper, "a skewed copy that drops its last byte", narrow, "tail + lane < Bytes", "tail + lane + 1u < Bytes", WRONG],
  [ampere, "a register program's mask", conversion("from: u4, to: f16, width: 8"), /(add_f16x2\(raised, \w+)/g, "$1 ^ 1u", WRONG],
  [blackwell, "cvt.rs with its operands swapped", conversion("from: f32, to: bf16, rounding: stochastic"), /(cvt\.rs\S+ %0), %1, %2/g, "$1, %2, %1", WRONG],
  [hopper, "a decoding tile that is skipped", block("gguf_q4_k"), "if (run >= runs) return;", "if (run + 32u >= runs) return;", WRONG],
  [hopper, "no __syncwarp after a tile's aligned copy", block("gguf_q4_0"), /sync_warp\(\);(\s*return copies)/, "$1", WRONG],
  [hopper, "a quantising tile that is skipped", block("mxfp4"), "if (number >= pieces) return;", "if (number + 32u >= pieces) return;", WRONG],
  [hopper, "a matrix's tile that is skipped", block("bnb_nf4", "matrices"), "if (number / 32u < count / 32u)", "if (number < 32u && count >= 32u) return; $&", /value 0 has the bytes/],
  [hopper, "a tile's scales in the wrong places", tiledScales, /(_places\(rows, cols, number)/, "$1 % 64u", /has the scales/],
  [hopper, "a block that is not done again", block("mxfp4"), /if \(words\[\d - 1\] != 0u\)/, "if (false)", WRONG],
  [cudaHost, "a reader of the wrong run", block("gguf_q8_0"), /vec<float, 32> gguf_q8_0_read_x32\([^{]+{/, "$& run &= ~1u;", /read_x32/],
  [hopper, "cvt operands swapped in the call", narrow, "_f32(second, first)", "_f32(first, second)", WRONG],
  [hopper, "cvt operands swapped in the PTX", narrow, "e4m3x2.f32 %0, %1, %2", "e4m3x2.f32 %0, %2, %1", WRONG],
  [blackwell, "fp4 operands swapped", conversion("from: f32, to: e2m1"), "byte, %1, %2", "byte, %2, %1", WRONG],
  [hopper, "a grid stride that skips tiles", narrow, "gridDim.x * shape::warps;", "gridDim.x * shape::warps + 1u;", WRONG],
  [hopper, "a vector access off alignment", narrow, "is_multiple(dst, 16u)", "is_multiple(dst, 1u)", /misaligned address/],
  [hopper, "shared memory that is too small", narrow, "staged[4u * vectors", "staged[3u * vectors", OVERRUN],
  [hopper, "work on the default stream", narrow, "arguments, 0u, stream)", "arguments, 0u, nullptr)", /default stream/],
  [ampere, "a shuffle left out", block("mxfp4"), "turn < 2u", "turn < 1u", WRONG],
  [ampere, "a shuffle after some lanes have left", block("mxfp4"), "unsigned amax = amax_here;", "if (values.count <= thread << 3u) return; $&", /a shuffle reads a lane/],
  [ampere, "a store in place of atomicMax", amax, /atomicMax\((.*), largest\)/, "*$1 = largest", /amax gave/],
  [ampere, "a matrix's tensors that are not cleared", nibbleTiles, /cudaMemsetAsync\((\w+), 0,/g, "cudaMemsetAsync($1, 1,", /word \d+ has the weight/],
  [cudaHost, "a shape that is not refused", block("awq_int4", "matrices"), /if \(awq_int4_check_shape.*/, "", /was taken/],
  [ampere, "an atomicCAS that is not tried again", atomicSet, "seen = atomicCAS(", "atomicCAS(", /atomic_set/],
  [fastMathAvx2, "a guard that keeps the rounding", narrow, "set(0x1f80u)", "set(0x1f80u | (saved_ & 0x6000u))", WRONG],
  [fastMathAvx2, "a guard that keeps flush-to-zero", block("mxfp4"), "set(0x1f80u)", "set(0x1f80u | (saved_ & 0x8040u))", WRONG],
  [fastMathAvx2, "a float state that is not restored", narrow, "{ set(saved_); }", "{}", /float state has changed/],
  [fastMathPortable, "a NaN test that -ffast-math removes", narrow, /is_nan = magnitude > 0x7f800000u/g, "is_nan = __builtin_isnan(__builtin_bit_cast(float, bits))", WRONG],
  [fastMathPortable, "a portable loop in the caller's float state", block("nvfp4"), ", ::fesetenv(FE_DFL_ENV)", "", WRONG],
  [fastMathPortable, "a portable loop that does not restore it", block("nvfp4"), "::fesetenv(&saved_);", "", /float state has changed/],
  [fastMathArm, "a NEON loop in the caller's float state", narrow, "set(rounding << 22u)", "set(saved_ | rounding << 22u)", WRONG],
  [fastMathArm, "a NEON loop that does not restore it", narrow, /set\(saved_\);(\s*__asm__)/, "$1", /float state has changed/],
  [arm, "NEON's halves in the wrong order", widen, "vzip1q_u8", "vzip2q_u8", WRONG],
  [olderX86, "AVX2 on a processor without it", narrow, "level() >= avx2", "level() >= sse", /SIGILL/],
  [olderX86, "SSE4.1 on a processor without it", narrow, "level() >= sse", "level() >= baseline", /SIGILL/],
  [olderX86, "a fault in the SSE loop alone", narrow, "_mm_min_epu32", "_mm_max_epu32", WRONG],
  [cudaHost, "NaNs that are not mended", block("gguf_q4_k"), /if \(worst >= 0x7f800000u\)/g, "if (false)", /has the (values|bytes)|gave 0x|wrong bits/],
  [sanitizedX86, "an over-read in an AVX2 loop", widen, /_to_f32_avx2\([^{]+{/, "$& *(volatile const char*)(src + count);", OVERRUN],
  [sanitizedX86, "an over-read in an SSE loop", widen, /_to_f32_sse\([^{]+{/, "$& *(volatile const char*)(src + count);", OVERRUN],
  [sanitizedX86, "an over-read in a portable loop", widen, "memcpy(codes,", "*(volatile const char*)(src + i + 64); $&", OVERRUN],
  [cudaHost, "a crash, by its signal", narrow, "const unsigned long long done =", "__builtin_trap(); $&", /was ended by SIG(ILL|TRAP)/],
];

const root = scratchFolder();

for (const [
  index,
  [machine, fault, { text, kind, subjectOf }, place, edit, complaint],
] of PLANTS.entries()) {
  describeBackend(machine, machine.title, () => {
    test(`catches ${fault}`, async () => {
      const sources = [{ path: "planted.yaml", text }];
      const header = (await generate(sources, { targets: ["cuda"], tests: false })).get(
        "cuda/planted.cuh",
      );
      expect(header).toMatch(place);
      const files = { ...DEFAULT_EMIT_OPTIONS, folder: join(root, `${index}`), stem: "planted" };
      write(join(files.folder, "cuda/planted.cuh"), header.replace(place, edit));
      const subject = subjectOf(loadSpecs(sources)[0]);
      const session = await RUNNERS[kind].cuda.on(machine).open({ ...files, subjects: [subject] });
      try {
        await expect(session.check(subject)).rejects.toThrow(complaint);
      } finally {
        session.close();
      }
    });
  });
}
