import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Graph } from "../../generator/ir/graph.ts";
import { finish } from "../../generator/ir/program.ts";
import { constant, inputVector, make as makeVector } from "../../generator/ir/simd/vector.ts";
import { programSubject } from "../../generator/proof/program.ts";
import { prove } from "../../generator/proof/prove.ts";
import { laneSubject } from "../../generator/proof/vectors.ts";
import { inScratchFolder, narrowcast, read, ROOT, samples, specOf, write } from "../cli/support.ts";
import { castBetween } from "../support/specs.ts";
import { edited, testSolver } from "./support.ts";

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

const solver = testSolver();

describe("a program with the right results fails", () => {
  /** Copies a byte, and on the way computes a value that it never selects. */
  function proveWith(build) {
    const graph = new Graph();
    const bits = graph.input("bits", 255);
    const wasted = graph.name(build(graph, bits), "wasted");
    const never = graph.make("eq", graph.make("mul", bits, bits), graph.constant(2));
    const program = finish(graph, [graph.make("select", never, wasted, bits)]);
    return prove(castBetween("u8", "u8"), programSubject(program, 8), solver);
  }
  const make = (op, a) => (graph, bits) => graph.make(op, graph.constant(a), bits);
  const forged = (op, a) => (graph, bits) => ({
    ...make("xor", a)(graph, bits),
    op,
    args: [graph.constant(a), bits],
    hi: 2 ** 32 - 1,
    mask: 2 ** 32 - 1,
  });

  test.each([
    [/^wasted shifts by \d+$/, forged("shr", 7)],
    [/^wasted wraps: it is 254 - 255$/, make("minus", 254)],
    [/^wasted adds an infinity or a NaN$/, make("fadd", 0x7f800000)],
    [/^wasted is 256, outside/, (graph, bits) => graph.assume(make("add", 1)(graph, bits), 0, 255)],
    [/within the mask 0xfe$/, (graph, bits) => ({ ...make("xor", 1)(graph, bits), mask: 0xfe })],
  ])("when %s", async (fault, build) => {
    expect(await proveWith(build)).toMatchObject({ fault: expect.stringMatching(fault) });
  });

  test("on an unknown operation, but not otherwise", async () => {
    expect((await proveWith(forged("tangent", 7))).reason).toContain('operation "tangent"');
    expect((await proveWith(make("minus", 255))).kind).toBe("proved");
  });
});

describe("a SIMD program that copies a byte", () => {
  const bits = inputVector(8, "bits");
  const step = (op, width, arg, more) => ({ op, bits: width, args: [arg], ...more });
  const proveLane = (result) =>
    prove(castBetween("u8", "u8"), laneSubject({ inputs: [bits], results: [result] }, 8), solver);
  const wasting = (wasted) => makeVector("or", bits, makeVector("and", wasted, 0));

  test.each([
    [/shifts by 8$/, makeVector("shl", bits, 8)],
    [/takes \d+ for a mask$/, makeVector("select", bits, bits, bits)],
    [/takes \d+ for a mask$/, step("narrowSigned", 8, step("widenSigned", 16, bits))],
    [/narrows 256 to 8 bits$/, step("narrow", 8, makeVector("add", step("widen", 16, bits), 1))],
    [/looks up \d+, above 15$/, step("lookup", 8, bits, { table: Array(16).fill(0), value: 15 })],
    [/adds an infinity or a NaN$/, makeVector("fadd", constant(32, 0x7f800000), 0)],
  ])("fails when it %s", async (fault, wasted) => {
    expect((await proveLane(wasting(wasted))).fault).toMatch(fault);
  });

  test.each([
    step("shuffle", 8, bits, { table: [1, 0] }),
    { ...makeVector("add", bits, 1), pairBits: 16 },
    inputVector(8, "unheard"),
  ])("is not proved with a strange $op", async (wasted) => {
    expect((await proveLane(wasting(wasted))).reason).toContain("does not know");
  });

  test.each([
    ["shl", 0xfe],
    ["shr", 0x7f],
  ])("must mask what a neighbour's %s brings in", async (op, mask) => {
    const shifted = makeVector(op, makeVector("xor", bits, bits), 1);
    expect((await proveLane(makeVector("or", bits, shifted))).kind).toBe("wrong");
    const masked = makeVector("and", shifted, mask);
    expect((await proveLane(makeVector("or", bits, masked))).kind).toBe("proved");
  });
});
