import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { inScratchFolder, narrowcast, read, ROOT, samples, specOf, write } from "../cli/support.ts";
import { edited } from "../proof/support.ts";

describe("narrowcast prove", () => {
  const FILE = "generated/ts/mine.ts";
  inScratchFolder();
  beforeEach(() => vi.stubEnv("NARROWCAST_CACHE", "cache"));
  afterEach(() => vi.unstubAllEnvs());

  async function generateMine(pair, flags = "") {
    write("specs/mine.yaml", specOf(pair));
    expect((await narrowcast(`generate --no-tests ${flags}`)).status).toBe(0);
  }

  test("does as docs/proofs.md shows, and remembers what an edit left alone", async () => {
    const page = read(join(ROOT, "docs/proofs.md"));
    const [fresh, failed] = samples(page, "console").map((text) => text.replace(/.*\n/, ""));
    const withoutProgress = (text) => text.replace(/^\d+ of \d+ done\n/gm, "");
    write("specs/mine.yaml", samples(page, "yaml")[0]);
    expect((await narrowcast("generate --no-tests")).status).toBe(0);
    expect(await narrowcast("prove")).toMatchObject({ status: 0, stdout: fresh });

    const text = edited(read(FILE), /function f32ToE4m3Bits.*/, `$& ${samples(page, "ts")[0]}`);
    write(FILE, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    const { status, stdout, stderr } = await narrowcast("prove");
    expect([status, withoutProgress(stderr) + stdout]).toEqual([1, failed]);
    const flags = (await narrowcast("prove --help")).stdout.match(/--[a-z-]+/g);
    expect(flags.filter((flag) => flag !== "--help" && !page.includes(flag))).toEqual([]);
  });

  test("proves a type's conversions, and says what it leaves out", async () => {
    write("specs/mine.yaml", "{ types: [{ format: u2 }], blocks: [mxfp4] }");
    write("specs/only.yaml", "blocks: [gguf_q4_0]");
    expect((await narrowcast("generate --no-tests --target ts --no-wasm")).status).toBe(0);
    expect(await narrowcast("prove")).toMatchObject({
      status: 0,
      stdout:
        "Proved 4 of 4 TypeScript functions.\nOf types, only the conversions have proofs.\nBlocks have no proofs.\n",
    });
  });

  test("fails on what it cannot read, and proves only the targets generated", async () => {
    await generateMine("e2m1:bf16", "--target ts --no-wasm");
    const text = read(FILE);
    const failure = async (message) => {
      const { status, stdout, stderr } = await narrowcast("prove");
      expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
      expect(stdout).toMatch(/^(Proved 0 of 1 TypeScript function.\n)?$/);
    };
    write(FILE, "export function e2m1ToBf16Bits(bits: number) {\n  return bits % 2;\n}\n");
    await failure(`${FILE}:2: cannot model \`bits % 2\``);
    write(FILE, text.replaceAll("e2m1ToBf16Bits", "renamed"));
    await failure("has no function e2m1ToBf16Bits");
    write(FILE, `}\n${text}`);
    await failure(`${FILE}:1: syntax error`);
    rmSync(FILE);
    await failure(`${FILE} is missing`);
  });

  test.for([
    ["declare const LARGEST = 0x7e;", "what is only declared does not exist"],
    ["const LARGEST = 0x7e, other = missing;", "does not load: ReferenceError"],
  ])("fails on a file that cannot run: %s", async ([declaration, message]) => {
    await generateMine("f32:e4m3", "--target ts --no-wasm");
    write(
      FILE,
      `${declaration}\n${edited(read(FILE), /(function f32ToE4m3Bits[^]*?)0x7e\b/, "$1LARGEST")}`,
    );
    expect(await narrowcast("prove")).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });

  test("fails where a function can throw", async () => {
    await generateMine("e2m1:bf16", "--target ts --no-wasm");
    write(
      FILE,
      edited(read(FILE), /function e2m1ToBf16Bits.*/, "$& if (bits === 9) throw new Error();"),
    );
    expect(await narrowcast("prove")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is reached"),
    });
  });

  const change = (pattern, replacement) => (path) =>
    write(path, edited(read(path), pattern, replacement));
  test.for([
    ["wgsl/mine.wgsl", change(/return /, "return 1u ^ "), "WGSL and CUDA program"],
    ["webgpu/mine.ts", change(/return /, "return 1u ^ "), "WGSL and CUDA program"],
    ["cuda/mine.cuh", rmSync, "AVX2 program"],
    ["wat/mine/i4_to_i8.wat", rmSync, "WebAssembly program"],
    ["ts/mine.ts", change(/AGFzbQEA/, "AGFzbQEB"), "WebAssembly program"],
  ])("fails when %s is not the proved program's print", async ([file, damage, kind]) => {
    await generateMine("i4:i8", "--wgsl-prefix nc_");
    damage(`generated/${file}`);
    const { status, stdout, stderr } = await narrowcast("prove");
    expect([status, stderr]).toEqual([1, expect.stringContaining(`generated/${file} is `)]);
    expect(stdout).toContain(`Proved 0 of 1 ${kind}.`);
  });

  test("a timeout is a failure, and is not remembered", async () => {
    await generateMine("i64:f32", "--target wgsl");
    const { status, stdout, stderr } = await narrowcast("prove --timeout 0.01");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^Proved 0 of 1 WGSL and CUDA/)]);
    expect(stderr).toMatch(/not proved: .* of i64_to_f32\n {2}timed out after 0.01 s/);
    expect(readdirSync("cache")).toEqual(["runs"]);
  });

  test.each([
    ["--jobs 1.5", "a whole number above 0"],
    ["--timeout 0", "a number above 0"],
    ["", "nothing to prove"],
  ])("refuses an empty spec with %j", async (flags, message) => {
    write("specs/mine.yaml", "conversions: []");
    const { status, stderr } = await narrowcast(`prove ${flags}`);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
