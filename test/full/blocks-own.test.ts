// Block formats that no shipped spec has.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { blockCases } from "../../generator/emit/golden/blocks.ts";
import { quantizeCase } from "../../generator/emit/golden/shorthand-cases.ts";
import { blockInputs } from "../../generator/reference/block-inputs.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { FAST_FLAGS, hostMachine, sanitized } from "../../templates/golden/support/machines.ts";
import { blockSuite, testBlocksEverywhere } from "../blocks/scratch.ts";
import { onX86 } from "../support/machines.ts";
import { RUNNERS } from "../support/runners.ts";

const SPEC = `
formats:
  e3m3: { exponentBits: 3, mantissaBits: 3, nanEncoding: all-ones }
  under_one: { exponentBits: 2, mantissaBits: 2, nanEncoding: none, bias: 4 }
  under_half: { exponentBits: 3, mantissaBits: 6, nanEncoding: all-ones, bias: 9 }
blocks:
  - { name: mine, element: e3m3, size: 24, scaleRule: even, packing: dense, layout: interleaved }
  - { name: dithered, extends: nvfp4, size: 10, rounding: stochastic, packing: halves }
  # Their scales reach the ends of f32's range.
  - { name: offset, extends: gguf_q4_0, scale: f32 }
  - { name: wide, extends: gguf_q8_0, scale: bf16 }
  - { name: small, element: under_one, scale: under_half, scaleRule: two-level }
`;

describe("formats of a user's own", () => {
  // Random numbers must go on from one chunk of a long array to the next.
  const long = (block) => Float32Array.from({ length: 16_501 }, cycle(blockInputs(block)));
  const cycle = (values) => (_, at) => values[at % values.length];
  testBlocksEverywhere(SPEC, (block) => [...blockCases(block), quantizeCase(block, long(block))]);
});

describe("a planted fault", () => {
  const suite = blockSuite("blocks: [mxfp4]");
  const { ts, wgsl } = RUNNERS.blocks;
  const cuda = RUNNERS.blocks.cuda.on(sanitized);
  const plants = [
    [ts.plainJs, "ts/scratch.ts", /(function mxfp4Encode\([^]*?return )/, "$1 1 ^ "],
    [wgsl, "webgpu/scratch.ts", /let scale = mxfp4_scale\(amax\)/, "$& ^ 1u"],
    [cuda, "cuda/scratch.cuh", /scale = mxfp4_block::scale\(amax, 0u\)/g, "$& ^ 1u"],
  ];
  for (const [backend, file, place, fault] of plants) {
    describeBackend(backend, backend.title, () => {
      test(`in ${file} is found`, async () => {
        const path = join(suite.folder, file);
        const source = readFileSync(path, "utf8");
        expect(source).toMatch(place);
        writeFileSync(path, source.replace(place, fault));
        const [subject] = suite.subjects;
        const session = await backend.open(suite);
        await expect(session.check(subject)).rejects.toThrow(/block \d+ has the/);
        session.close?.();
      });
    });
  }
});

// Tuned for an AVX-512 processor, GCC 12 misaligns some local arrays. These sizes bring that out.
describe("blocks of 16-bit elements in odd sizes", () => {
  const entries = [24, 40, 56].map(
    (size) => `{ name: b${size}, element: u16, size: ${size}, layout: interleaved }`,
  );
  const suite = blockSuite(`blocks: [${entries}]`, undefined, { targets: ["cuda"] });
  const tuned = hostMachine("cuda", "tuned for Ice Lake", [...FAST_FLAGS, "-mtune=icelake-server"]);
  testBackend(suite, RUNNERS.blocks.cuda.on(onX86(tuned)));
});
