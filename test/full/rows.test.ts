// Record formats that were given rows, and the shorthand's other ways to scale, on every backend.
import { describe } from "vitest";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { testBlocksEverywhere } from "../blocks/scratch.ts";
import { INDEX, tensorsOf } from "../checkpoints/observed.ts";
import { blackwell } from "../cuda/emulator/machine.ts";
import { arm } from "../support/machines.ts";
import { hasSharedData } from "../support/shared.ts";

describe("blocks in rows", () => {
  testBlocksEverywhere(
    `
blocks:
  - { extends: gguf_q4_0, name: halves, inRows: true }
  - { extends: mxfp6_e2m3, name: straddling, size: 24, scaleLayout: tiled }
  - { extends: nvfp4, name: drawn, rounding: stochastic, scaleLayout: tiled }
  - { extends: nvfp4, name: wrapped, layout: interleaved, inRows: true }
  - { name: wide_scale, element: i8, scale: bf16, size: 8, scaleRule: amax, scaleLayout: tiled }
  - { extends: gguf_q5_1, name: split, inRows: true }
  - { extends: gguf_nvfp4, name: grouped, inRows: true }
  - { extends: gguf_q4_k, name: only_read, inRows: true }
  - { extends: gguf_tq1_0, name: by_cases, inRows: true }
  - name: backward
    record: { values: 5, bytes: 6 }
    inRows: true
    fields: { d: "e5m2(bits(5, 0, 8))", q: "bits(5, -7 - 7*i, 7)" }
    value: d * q
    quantize: { store: { d: max(abs(x) + i) / 127, q: abs(x) / d } }
`,
    undefined,
    [arm, blackwell],
  );
});

describe("blocks that divide, or hold their scale", () => {
  testBlocksEverywhere(`
blocks:
  - { extends: gguf_q4_0, name: held, scaleOverflow: saturate }
  - { extends: gguf_q8_0, name: divided, scaling: divide }
  - { extends: gguf_q4_0, name: both, scaling: divide, scaleOverflow: saturate }
  - { extends: gguf_q8_0, name: lopsided, scale: f32, scaling: divide }
  - { extends: nvfp4, name: two_level, scaling: divide }
  - { extends: nvfp4, name: two_level_integers, element: i4, scaling: divide }
`);
});

/** Blocks of ones times each of torchao's scales, which mxint8 stores as they are. */
function tileCases(observed) {
  const [rows, blocks] = observed.shape;
  const { scales, blocked } = tensorsOf(observed);
  const each = Array.from({ length: 32 * scales.length }, (_, at) => scales[at >> 5]);
  const bitsOf = (scale) => (scale === 255 ? 0x7fffffff : scale === 0 ? 1 << 22 : scale << 23);
  const common = {
    format: "f32",
    rows,
    cols: 32 * blocks,
    values: bytesOf(Uint32Array.from(each, bitsOf)),
    stored: [blocked, Uint8Array.from(each, (scale) => (scale === 255 ? 0 : 64))],
  };
  return ["quantize", "dequantize"].map((direction) => ({ direction, ...common }));
}

describe.skipIf(!hasSharedData)("torchao's tiles of scales", () => {
  testBlocksEverywhere("blocks: [{ extends: mxint8, scaleLayout: tiled }]", () =>
    INDEX.filter(({ entry }) => !entry).flatMap(tileCases),
  );
});
