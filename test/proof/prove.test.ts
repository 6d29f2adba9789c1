import { readdirSync, rmSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Graph } from "../../generator/ir/graph.ts";
import { finish } from "../../generator/ir/program.ts";
import { programSubject } from "../../generator/proof/program.ts";
import { prove } from "../../generator/proof/prove.ts";
import { inScratchFolder, narrowcast, read, specOf, write } from "../cli/support.ts";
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

  test("proves the output, remembers it, and still finds an edit at a single input", async () => {
    await generateMine("f32:e4m3");
    const fresh = await narrowcast("prove");
    expect(fresh.status).toBe(0);
    expect(fresh.stdout).toBe(
      "Proved 1 of 1 TypeScript function.\nProved 1 of 1 WGSL and CUDA program.\nProved 1 of 1 SIMD program.\n",
    );

    const fault = "$& if (bits === 0x43d80000) return 0x7d;";
    const text = edited(read(FILE), /function f32ToE4m3Bits.*/, fault);
    write(FILE, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    const { status, stdout, stderr } = await narrowcast("prove");
    expect(status).toBe(1);
    expect(stderr).toContain(
      `wrong: f32ToE4m3Bits in ${FILE}\n  input  0x43d80000  432\n  gives  0x7d        416\n  right  0x7e        448\n`,
    );
    expect(stdout).toContain("Proved 0 of 1 TypeScript function.\n");
    expect(stdout).toContain("Proved 1 of 1 SIMD program (1 from the cache).\n");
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
    expect([status, stdout]).toEqual([1, "Proved 0 of 1 WGSL and CUDA program.\n"]);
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

describe("a program with the right results fails", () => {
  const solver = testSolver();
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
