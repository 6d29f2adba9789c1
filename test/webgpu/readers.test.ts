// The text of WGSL readers. Their values are in the golden tests.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ggufQ40ReaderWgsl, ggufQ4KReaderWgsl } from "../../generated/webgpu/gguf.ts";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { compileShader, dispatch } from "../../templates/golden/support/gpu.ts";
import { read, ROOT } from "../cli/support.ts";

test("the plain file is the function's text, over the tensors' own names", () => {
  const file = read(join(ROOT, "generated/readers/gguf/gguf_q4_k.wgsl"));
  const tokens = (text) => text.replace(/\/\/.*|\s/g, "");
  expect(tokens(file)).toBe(tokens(ggufQ4KReaderWgsl({ blocks: "blocks" })));
});

test("the comment says which operations may round", () => {
  expect(ggufQ40ReaderWgsl({ blocks: "a" })).toContain("no operation rounds");
  expect(ggufQ4KReaderWgsl({ blocks: "a" })).toContain("may round the difference");
});

test.for([
  [undefined, {}, "variables.blocks must be the name of a WGSL variable, not undefined"],
  [{ blocks: "a[0]; b" }, {}, "variables.blocks must be the name"],
  [{ blocks: "a" }, { prefix: "1" }, "prefix must be the start of a WGSL name"],
  [{ blocks: "a" }, { f16: "yes" }, "f16 must be a boolean"],
])("refuses %j with %j", ([variables, options, message]) => {
  expect(() => ggufQ40ReaderWgsl(variables, options)).toThrow(message);
});

describe("only: reader", () => {
  const filesOf = (entry) =>
    generate([{ path: "a.yaml", text: `blocks: [{ extends: ${entry}, only: reader }]` }], {
      tests: false,
    });

  test("keeps a matrix's reader, and no converter", async () => {
    const files = await filesOf("mlx_affine4");
    expect(files.get("cuda/a.cuh")).toContain("_read_x32_bf16(");
    expect(files.get("webgpu/a.ts")).toContain("ReaderWgsl(");
    expect(files.get("cuda/a.cuh") + files.get("webgpu/a.ts")).not.toMatch(/equantize\w*\(/);
  });

  test("is refused for codes that are transposed", async () => {
    await expect(filesOf("awq_int4")).rejects.toThrow(/reader/);
  });
});

describeBackend({ name: "wgsl" }, "in a shader", () => {
  test("two readers of one format read two tensors, one of them a struct's member", async () => {
    const module = await compileShader(`struct Layer { bias: f32, words: array<u32> }
@group(0) @binding(0) var<storage> up: array<u32>;
@group(0) @binding(1) var<storage> gate: Layer;
@group(0) @binding(2) var<storage, read_write> dst: array<f32>;
${ggufQ40ReaderWgsl({ blocks: "up" })}
${ggufQ40ReaderWgsl({ blocks: "gate.words" }, { prefix: "gate_" })}
@compute @workgroup_size(1)
fn main() {
  dst[0] = gguf_q4_0_read_x32(0u)[0].x;
  dst[1] = gate_gguf_q4_0_read_x32(0u)[4].x;
}`);
    // A scale of 2, and the codes 11 and 3 at places 0 and 16.
    const block = Buffer.concat([Uint8Array.of(0x00, 0x40, 0x3b)], 20);
    const output = await dispatch(
      { module },
      [block, Buffer.concat([Buffer.alloc(4), block])],
      8,
      1,
    );
    expect([...new Float32Array(output.buffer)]).toEqual([6, -10]);
  });
});
