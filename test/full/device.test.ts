// The device program's host half: all but the kernels' launches and the timing.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { needing } from "../../tools/cuda/toolkit.ts";
import { scratchFolder } from "../support/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** One conversion of each shape that the program treats differently. */
const SPEC = `
formats:
  odd: { exponentBits: 3, mantissaBits: 1, nanEncoding: ieee }
conversions:
  - { from: f32, to: e4m3, width: [2, 3], scaled: [multiply, divide] }
  - { from: f32, to: odd, rounding: stochastic, randomBits: 32, packing: dense }
  - { from: f64, to: e2m1, packing: high-first, width: 5 }
  - { from: e3m2, to: f64, width: 7 }
  - { from: tf32, to: i8 }
  - { from: e2m1, to: f16 }
  - { from: f32, to: tf32, rounding: nearest-away }
types:
  - { format: e3m2 }
  - { format: tf32 }
blocks:
  - { extends: nvfp4, name: drawn, rounding: stochastic }
  - { extends: gguf_q4_0, name: woven }
  - gguf_q4_k
  - awq_int4
  - fp8_block128
`;

function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: ROOT, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

const device = (...args) =>
  run(process.execPath, "--import", "tsx/esm", "tools/device/main.ts", ...args);

const folder = scratchFolder();
const [spec, out] = ["shapes.yaml", "with space"].map((name) => join(folder, name));
const checks = (...args) => run("sh", join(out, "run.sh"), "--host", ...args);

beforeAll(() => {
  mkdirSync(folder);
  writeFileSync(spec, SPEC);
  expect(device(spec, "--out", out)).toMatchObject({ status: 0 });
});

describe("npm run device", () => {
  test("leaves alone a folder that is not its own", () => {
    const { status, output } = device(spec, "--out", folder);
    expect([status, output]).toEqual([2, expect.stringContaining("did not write it")]);
    expect(existsSync(join(folder, "run.sh"))).toBe(false);
  });
});

describeBackend(needing(), "run.sh --host", () => {
  test("builds without warnings, and passes", () => {
    const { status, output } = checks();
    // Seven conversions; one under two scales and two divisors, the first of each timed. Three
    // record formats and two matrix formats, each with three kinds of value; all but AWQ have a reader.
    // Two types, each with its vectors, its references and 13 operations against software.
    for (const [group, count] of Object.entries({
      golden: 26,
      edges: 18,
      sweep: 11,
      long: 9,
      readers: 12,
      types: 30,
    })) {
      expect(output).toContain(`${group}: ${count} passed, 0 failed`);
    }
    expect(output).toContain("speed: 0 passed, 0 failed, 40 skipped (needs a GPU)");
    expect(status).toBe(0);
  });

  test("rejects an unknown group, and a name that matches nothing", () => {
    expect(checks("glden")).toEqual({ status: 2, output: expect.stringContaining("golden") });
    expect(checks("--name", "absent").status).toBe(2);
  });

  test("catches planted faults", () => {
    const path = join(out, "cuda", "shapes.cuh");
    const header = readFileSync(path, "utf8")
      .replace(/unsigned f32_to_e4m3_x2\(vec<float, 2> values\) \{/, "$& values[1] = values[0];")
      .replace(/void e2m1_to_f16_array\([^{]+\{/, "$& if (count == 17u) dst[count] = 0u;")
      .replace(/void f32_to_odd_rs_array\([^{]+\{/, "$& start_index &= 0xffu;")
      .replace(/void drawn_quantize\([^{]+\{/, "$& start_index &= 0xffu;")
      .replace(/vec<float, 32> gguf_q4_k_read_x32\([^{]+\{/, "$& run &= ~4u;")
      .replace(/unsigned tf32_fma\([^{]+\{/, "$& return tf32_add(tf32_mul(a, b), c);")
      .replace(/bool e3m2_less\([^{]+\{/, "$& if (a == 32u && b == 0u) return true;")
      .replace(/bool fp8_block128_dequantize\([^{]+\{/, "$& if (rows > 1u) --rows;");
    writeFileSync(path, header);
    const { status, output } = checks();
    expect(output).toMatch(
      /FAILED golden f32_to_e4m3: f32_to_e4m3_x2 gave 0x\w+ for 0x\w+, expected/,
    );
    expect(output).toMatch(/FAILED sweep f32_to_e4m3: f32_to_e4m3_x2 gave/);
    expect(output).toMatch(/FAILED edges e2m1_to_f16: \w+ left wrong bits beside its 17 results/);
    expect(output).toMatch(/FAILED readers gguf_q4_k_read_x32:/);
    expect(output).toMatch(/FAILED types tf32 operations: fma of 0x\w+ and 0x\w+ gave/);
    expect(output).toMatch(/FAILED types tf32_fma against software: fma differs/);
    expect(output).toMatch(/FAILED types e3m2_less against software: .* on 0x20 and 0x0/);
    expect(output).toMatch(/FAILED long f32_to_odd_rs/);
    expect(output).toMatch(/FAILED golden drawn_bf16: quantising \d+ values left 0x\w+ in byte/);
    expect(output).toMatch(/FAILED golden fp8_block128_f32: dequantising \d+ by \d+ values left/);
    expect(status).toBe(1);
  });
});
