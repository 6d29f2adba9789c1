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

  test("a timeout is a failure, and is not remembered", async () => {
    await generateMine("i64:f32", "--target wgsl");
    const { status, stdout, stderr } = await narrowcast("prove --timeout 0.01");
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^Proved 0 of 1 WGSL and CUDA/)]);
    expect(stderr).toMatch(/not proved: .* of i64_to_f32\n {2}timed out after 0.01 s/);
    expect(readdirSync(".")).not.toContain("cache");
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
