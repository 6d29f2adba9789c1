// Which version of a host loop runs, by compiler, flag and processor. All give the same bits, so only a mark can show it.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { read, write } from "../cli/support.ts";
import { ARM_COMPILER, onX86 } from "../support/machines.ts";
import { scratchFolder } from "../support/scratch.ts";

const SPEC = `
conversions:
  - { from: f32, to: e4m3, only: array }
  - { from: f32, to: f16, only: array }
blocks:
  - { extends: gguf_q4_0, only: [quantize, dequantize] }
  - { extends: bnb_nf4, only: [quantize, dequantize] }`;

/** The start of a loop's version. The portable version of a block's is its serial kernel. */
const VERSION = /^(?:inline|NARROWCAST_FOR_\w+) [\w ]+_(avx2|sse|neon|portable|serial)\([^{;]+{/gm;

const CALLS = [
  "f32_to_e4m3_array(values, bytes, 1024)",
  "f32_to_f16_array(values, halves, 1024)",
  "gguf_q4_0_quantize(values, bytes, 1024)",
  "gguf_q4_0_dequantize(bytes, values, 1024)",
  "bnb_nf4_quantize(values, bytes, scales, 4, 256)",
  "bnb_nf4_dequantize(bytes, scales, values, 4, 256)",
];

const PROGRAM = `#include <stdio.h>
static const char* first;
static void mark(const char* version) { if (!first) first = version; }
#include "marked.cuh"

static float values[1024], scales[16];
static unsigned short halves[1024];
static unsigned char bytes[1024];
static unsigned digest;

template <typename Array> static void add(const Array& array) {
  for (unsigned at = 0u; at < sizeof array; ++at) digest = 31u * digest + reinterpret_cast<const unsigned char*>(array)[at];
}

static void report() {
  printf("%s ", first ? first : "none");
  first = nullptr;
  add(values), add(scales), add(halves), add(bytes);
}

int main() {
  for (int at = 0; at < 1024; ++at) values[at] = static_cast<float>(at * at % 997 - 498) / 7.0f;
${CALLS.map((call) => `  narrowcast::${call}, report();`).join("\n")}
  printf("%u", digest);
}
`;

const WARNINGS = ["-Wall", "-Wextra", "-Werror"];
const folder = scratchFolder();
let programs = 0;
let portableDigest: string | undefined;

async function build(compiler: string, ...flags: string[]): Promise<string> {
  const isNvcc = compiler === "nvcc";
  const source = join(folder, isNvcc ? "main.cu" : "main.cpp");
  const strict = isNvcc ? ["-Werror=all-warnings", "-Xcompiler", WARNINGS.join()] : WARNINGS;
  const program = join(folder, `program${programs++}`);
  write(source, PROGRAM);
  await run(compiler, ["-std=c++17", "-O2", ...strict, ...flags, source, "-o", program]);
  return program;
}

async function outputOf([command, ...args]: string[]): Promise<string[]> {
  return (await run(command!, args)).toString().split(" ");
}

async function expectVersion(version: string, ...command: string[]): Promise<void> {
  portableDigest ??= (await outputOf([await build("g++", "-DNARROWCAST_PORTABLE")])).at(-1);
  const expected = [...CALLS.map(() => version), portableDigest];
  expect(await outputOf(command), command.join(" ")).toEqual(expected);
}

beforeAll(async () => {
  const options = { targets: ["cuda"], tests: false } as const;
  const files = await generate([{ path: "marked.yaml", text: SPEC }], options);
  const marked = (start: string, version: string): string =>
    `${start} ::mark("${version === "serial" ? "portable" : version}");`;
  write(join(folder, "marked.cuh"), files.get("cuda/marked.cuh")!.replace(VERSION, marked));
});

/** qemu's names. The AVX2 loops also need F16C, BMI2, and a system that saves their registers. */
const PROCESSORS = {
  Haswell: "avx2",
  "Haswell,-f16c": "sse",
  "Haswell,-bmi2": "sse",
  "Haswell,-xsave": "sse",
  IvyBridge: "sse",
  Nehalem: "sse",
  Conroe: "portable",
};

for (const compiler of ["g++", "clang++", "nvcc"]) {
  const backend = onX86({ name: compiler === "nvcc" ? "nvcc" : "cuda" }, compiler, "qemu-x86_64");
  describeBackend(backend, compiler, () => {
    test("with no flag takes the best that the processor has", async () => {
      const program = await build(compiler);
      for (const [processor, version] of Object.entries(PROCESSORS))
        await expectVersion(version, "qemu-x86_64", "-cpu", processor, program);
    });

    test.for([
      ["NARROWCAST_NO_AVX2", "sse"],
      ["NARROWCAST_PORTABLE", "portable"],
    ])("with %s takes %s", async ([macro, version]) => {
      const program = await build(compiler, `-D${macro}`);
      await expectVersion(version!, "qemu-x86_64", "-cpu", "Haswell", program);
    });
  });
}

describeBackend(onX86({ name: "cuda" }, ARM_COMPILER, "clang++", "qemu-aarch64"), "on Arm", () => {
  test.for([
    [ARM_COMPILER, "neon"],
    ["clang++ --target=aarch64-linux-gnu", "neon"],
    [`${ARM_COMPILER} -DNARROWCAST_PORTABLE`, "portable"],
  ])("%s takes %s", async ([command, version]) => {
    const [compiler, ...flags] = command!.split(" ");
    await expectVersion(version!, "qemu-aarch64", await build(compiler!, ...flags, "-static"));
  });
});

// A fused product and sum differs on few inputs, so the instructions are searched.
describeBackend(onX86({ name: "cuda" }, "clang++"), "a portable loop", () => {
  test.for(["g++", "clang++"])("is not fused by %s", async (compiler) => {
    const flags = "-std=c++17 -O3 -march=x86-64-v3 -ffast-math -DNARROWCAST_PORTABLE".split(" ");
    const isFused = async (header: string): Promise<boolean> => {
      const source = join(folder, "fused/main.cpp");
      write(source, PROGRAM);
      write(join(folder, "fused/marked.cuh"), header);
      return (await run(compiler, [...flags, "-S", source, "-o", "-"])).includes("vfmadd");
    };
    const header = read(join(folder, "marked.cuh"));
    expect(await isFused(header)).toBe(false);
    expect(await isFused(header.replace("^ zero_out_", "^ zero_in_"))).toBe(true);
  });
});
