// ptxas may turn a byte store of a float instruction's result into a conversion. No emulator shows that.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  conversionWrapper,
  registerWrapper,
  wrapperCode,
  wrapperName,
} from "../../generator/emit/cuda/hardware/print.ts";
import { generate } from "../../generator/index.ts";
import { REGISTER_INSTRUCTIONS } from "../../generator/machines/ptx/registers.ts";
import { INSTRUCTIONS } from "../../generator/machines/ptx/table.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { needing, sassOf } from "../../tools/cuda/toolkit.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";

const SPEC = `
conversions:
  - { from: e4m3, to: f32, scaled: true }
blocks: [gguf_q4_0, gguf_q4_1, gguf_q4_k, gguf_q6_k, mxfp4]
`;

const FUNCTIONS = {
  scaled: "narrowcast::e4m3_to_f32_scaled_bits(in[0], in[1])",
  mxfp4: "narrowcast::mxfp4_read_x32(in, in, 0)",
  ...Object.fromEntries(
    ["q4_0", "q4_1", "q4_k", "q6_k"].map((name) => [
      name,
      `narrowcast::gguf_${name}_read_x32(in, 0)`,
    ]),
  ),
};

const WRAPPERS = [
  ...INSTRUCTIONS.map(conversionWrapper),
  ...Object.keys(REGISTER_INSTRUCTIONS).map(registerWrapper),
];

/** Two kernels that store the same result: by bytes, and whole. */
function kernels([name, call]) {
  const kernel = (suffix, store) =>
    `extern "C" __global__ void ${name}_${suffix}(const unsigned* in, unsigned char* out) { auto value = ${call}; ${store}; }`;
  return [
    kernel("bytes", "memcpy(out, &value, sizeof value)"),
    kernel("whole", "*reinterpret_cast<decltype(value)*>(out) = value"),
  ];
}

describeBackend(needing("cuobjdump", "nvdisasm"), "a result that is stored by bytes", () => {
  const folder = scratchFolder();

  test.for(["80", "90", "100a"])("keeps its bits on sm_%s", async (architecture) => {
    const source = { path: "bytes.yaml", text: SPEC };
    writeFiles(folder, await generate([source], { targets: ["cuda"], tests: false }));
    const usable = WRAPPERS.filter(({ level }) => level <= parseInt(architecture));
    const wrappers = [...new Map(usable.map((each) => [wrapperName(each), each]))];
    const calls = [
      ...Object.entries(FUNCTIONS),
      ...wrappers.map(([name, { operands }]) => [
        name,
        `${name}(${Object.keys(operands).map((_, at) => `in[${at}]`)})`,
      ]),
    ];
    const path = join(folder, "cuda/bytes.cu");
    const definitions = wrappers.map(([, each]) =>
      wrapperCode(each).replace(/#if \S+/, `#if ${parseInt(architecture)}`),
    );
    writeFileSync(
      path,
      ['#include "bytes.cuh"', ...definitions, ...calls.flatMap(kernels)].join("\n"),
    );

    const sass = await sassOf(path, architecture);
    const conversions = (kernel) => sass.get(kernel).filter((line) => /\bF2I/.test(line)).length;
    const converted = calls.filter(
      ([name]) => conversions(`${name}_bytes`) > conversions(`${name}_whole`),
    );
    expect(converted.map(([name]) => name)).toEqual([]);
  });
});
