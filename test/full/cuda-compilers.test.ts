// The headers under every compiler and architecture that the manual names, with warnings as errors.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { findSpecs, readSource } from "../../generator/cli/sources.ts";
import {
  conversionWrapper,
  registerWrapper,
  wrapperCode,
  wrapperName,
} from "../../generator/emit/cuda/hardware/print.ts";
import { REGISTER_INSTRUCTIONS } from "../../generator/machines/ptx/registers.ts";
import { INSTRUCTIONS, levelTest } from "../../generator/machines/ptx/table.ts";
import { factsOf } from "../../generator/emit/golden/subjects.ts";
import { relocate } from "../../generator/link/reference.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { deviceKernel, deviceLauncher } from "../../templates/golden/support/conversions/cpp.ts";
import { isOnPath, run } from "../../templates/golden/support/programs.ts";
import { drawNearHardware } from "../cuda/paths.ts";
import { ARCHITECTURES, buildNvrtc, needing, nvccFlags, sassOf } from "../../tools/cuda/toolkit.ts";
import { Dice } from "../support/draw.ts";
import { ARM_COMPILER, onX86 } from "../support/machines.ts";
import { scratchFolder } from "../support/scratch.ts";
import { specText, writeFiles } from "../support/specs.ts";

const WARNINGS =
  "-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wundef -Werror".split(" ");
/** Kernels are slow to compile, and differ only in their layouts. */
const LAUNCHED = /^(f32_to_(f16|e4m3_rs|e3m2)|e2m1_to_f32|f64_to_e2m1|drawn[01])$/;

const dice = new Dice(Number(process.env["NARROWCAST_SEED"] ?? 3));
const drawn = Array.from({ length: 12 }, (_, index) => ({
  ...drawNearHardware(dice, `drawn${index}`),
  widths: [2, 5],
}));
const sources = [
  ...findSpecs([fileURLToPath(new URL("../../specs", import.meta.url))]).files.map(readSource),
  { path: "drawn.json", text: specText(drawn) },
];
const subjects = loadSpecs(sources).flatMap((spec) =>
  spec.conversions.map((each) => factsOf(each, false)),
);

/** Every instruction of the table must assemble wherever its level is claimed. */
function instructionKernel() {
  const wrappers = [
    ...INSTRUCTIONS.map(conversionWrapper),
    ...Object.keys(REGISTER_INSTRUCTIONS).map(registerWrapper),
  ];
  const calls = wrappers.map((wrapper, index) => {
    const operands = Object.keys(wrapper.operands).map((_, at) => `words[${at}]`);
    return `#if ${levelTest("NARROWCAST_ISA", wrapper.level)}
  results[${index}] = ${wrapperName(wrapper)}(${operands.join(", ")});
#endif`;
  });
  return `${wrappers.map((wrapper) => relocate(wrapperCode(wrapper), (name) => name)).join("")}
__global__ void every_instruction(const unsigned* words, unsigned long long* results) {
${calls.join("\n")}
}`;
}

/** Templates show their warnings only when used. */
const OTHER_USES = `
void use_on_host(float* values, unsigned short* halves, unsigned char* bytes) {
  narrowcast::nvfp4_quantize(values, bytes, bytes, 99, narrowcast::nvfp4_amax(values, 99));
  narrowcast::gguf_q4_0_quantize<narrowcast::value_format::f16>(halves, bytes, 99);
  narrowcast::mxfp6_e3m2_dequantize(bytes, bytes, values, 99);
  narrowcast::bnb_nf4_quantize<narrowcast::value_format::bf16>(halves, bytes, values, 9, 11);
  narrowcast::bnb_nf4_dequantize<narrowcast::value_format::f16>(bytes, values, halves, 9, 11);
  narrowcast::rgb9e5_dequantize(bytes, values, 9, 3);
  halves[0] = narrowcast::mxfp4_encode_block(narrowcast::gguf_q6_k_read_x32(bytes, 3)).scale & 0xffu;
  narrowcast::element_at<narrowcast::e3m2_t>(halves, 5) += narrowcast::e3m2_t(values[0]);
}`;
const OTHER_LAUNCHES = `
void launch_others(float* values, unsigned short* halves, unsigned char* bytes) {
  narrowcast::nvfp4_quantize_launch(values, bytes, bytes, 99, values, nullptr);
  narrowcast::gguf_q4_0_quantize_launch<narrowcast::value_format::f16>(halves, bytes, 99, nullptr);
  narrowcast::mxfp6_e3m2_dequantize_launch(bytes, bytes, values, 99, nullptr);
  narrowcast::f32_to_e4m3_amax_launch(values, 99, values, nullptr);
}`;
const OTHER_KERNEL = `
__global__ void use_on_device(float* values, unsigned* words) {
  values[9] = narrowcast::gguf_q4_k_read_x32(words, words[9])[5] + narrowcast::bnb_nf4_read_x32(words, values, 1, 2, 3, words[8])[1];
  words[7] = narrowcast::nvfp4_encode_block(narrowcast::nvfp4_decode_block(reinterpret_cast<unsigned char*>(words), 7u, 1.0f), values[7]).scale;
  words[6] = narrowcast::mxfp4_encode_block<narrowcast::value_format::bf16>(narrowcast::mxfp4_read_x32_bf16(words, words, 3)).elements[1];
  values[0] = narrowcast::nvfp4_decode_word(words[0], words[1], values[1])[3];
  words[2] = narrowcast::f32_to_e4m3_scaled_bits(words[3], words[4]);
  narrowcast::element_at<narrowcast::e2m1_t>(words, 77).atomic_set(narrowcast::e2m1_t(values[2]));
  values[3] = float(narrowcast::bf16_t(values[4]) / narrowcast::bf16_t(values[5]));
}`;

const folder = scratchFolder();
const at = (name) => join(folder, "cuda", name);
let headers;

beforeAll(async () => {
  const files = await generate(sources, { targets: ["cuda"], tests: false });
  writeFiles(folder, files);
  headers = [...files.keys()]
    .filter((path) => path.endsWith(".cuh"))
    .map((path) => join(folder, path));
  const functions = [
    "namespace tested = narrowcast;",
    ...subjects.map((each) => deviceKernel(each)),
    OTHER_KERNEL,
  ];
  const launchers = subjects
    .filter(({ name }) => LAUNCHED.test(name))
    .map((each) => deviceLauncher(each));
  const includes = headers.map((path) => `#include "${path}"`);
  const texts = [...files].filter(([path]) => path.endsWith(".cuh")).map(([, text]) => text);
  writeFileSync(at("host.cpp"), [...includes, OTHER_USES, ""].join("\n"));
  writeFileSync(
    at("device.cu"),
    [...includes, ...functions, ...launchers, OTHER_LAUNCHES, instructionKernel()].join("\n"),
  );
  writeFileSync(at("runtime.cu"), [...texts, ...functions].join("\n"));
});

describe.for(["g++", "clang++"])("%s", (compiler) => {
  const unavailable = () => (isOnPath(compiler) ? undefined : `${compiler} is not on the PATH`);
  describeBackend({ name: "cuda", unavailable }, "has no warning", () => {
    const simd = process.arch === "x64" ? ["-march=x86-64-v3"] : [];
    test.for([["-std=c++17"], ["-std=c++20", ...simd]])("with %s", (flags) =>
      run(compiler, [...flags, ...WARNINGS, "-fsyntax-only", at("host.cpp")]),
    );
  });
});

describeBackend(onX86({ name: "cuda" }, ARM_COMPILER, "clang++"), "for Arm", () => {
  test.for([[ARM_COMPILER], ["clang++", "--target=aarch64-linux-gnu"]])(
    "%s has no warning",
    ([compiler, ...flags]) =>
      run(compiler, ["-std=c++17", ...flags, ...WARNINGS, "-fsyntax-only", at("host.cpp")]),
  );
});

describeBackend(needing("cuobjdump", "nvdisasm"), "nvcc", () => {
  test.for(ARCHITECTURES)("has no warning and no local memory for sm_%s", async (architecture) => {
    const kernels = [...(await sassOf(at("device.cu"), architecture))];
    const launched = kernels.filter(([name]) => name.includes("convert_array"));
    expect(launched.length).toBe(7);
    // A drawn conversion may have one result for every input, and so load nothing.
    for (const [name, sass] of launched.filter(([name]) => !name.includes("drawn"))) {
      expect(sass.join("\n"), name).toMatch(/LDG\.E\S*\.128/);
      expect(sass.join("\n"), name).toMatch(/STG\.E\S*\.128/);
    }
  });

  test("has no warning on the host's side, where NVIDIA's types give the right results", async () => {
    const source = fileURLToPath(new URL("../cuda/vendor.cu", import.meta.url));
    const flags = [...nvccFlags("100a"), "-Xcompiler", "-Wall,-Wextra,-Werror", "-I", at("")];
    await run("nvcc", [...flags, source, "-o", at("vendor")]);
    await run(at("vendor"), []);
  });

  test("NARROWCAST_FORCE_SOFTWARE leaves no instruction", async () => {
    const preprocess = async (...flags) =>
      (
        await run("nvcc", [...nvccFlags("100a"), ...flags, "-x", "cu", "-E", at("fp8.cuh")])
      ).toString();
    expect(await preprocess()).toContain("cvt.rn.satfinite.e4m3x2.f32");
    expect(await preprocess("-DNARROWCAST_FORCE_SOFTWARE")).not.toMatch(
      /\bcvt_r\w+\(|satfinite\.e4m3/,
    );
  });

  describe("NVRTC", () => {
    beforeAll(() => buildNvrtc(at("nvrtc")));
    test.for([
      ["75", "cvt.rn.f16.f32"],
      ["90", "cvt.rn.satfinite.e4m3x2.f32"],
      ["120a", "cvt.rn.satfinite.e2m1x2.f32"],
    ])("compiles every function for sm_%s without includes", async ([architecture, opcode]) => {
      const ptx = await run(at("nvrtc"), [at("runtime.cu"), `-arch=compute_${architecture}`]);
      expect(ptx.includes(opcode)).toBe(true);
    });
  });
});
