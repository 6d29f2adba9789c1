/** What a proof asks of a program besides its results. */
import { describe, expect, test } from "vitest";
import { Graph } from "../../generator/ir/graph.ts";
import { finish } from "../../generator/ir/program.ts";
import { constant, inputVector, make as makeVector } from "../../generator/ir/simd/vector.ts";
import { programSubject } from "../../generator/proof/program.ts";
import { prove } from "../../generator/proof/prove.ts";
import { laneSubject } from "../../generator/proof/vectors.ts";
import { castBetween } from "../support/specs.ts";
import { testSolver } from "./support.ts";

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
    ["shl", 0x80, 0x01],
    ["shr", 0x01, 0x80],
  ])("is wrong just when %s can bring in a neighbour's bit", async (op, leaving, entering) => {
    const verdictOn = async (source) => {
      const entered = makeVector("and", makeVector(op, source, 1), entering);
      return (await proveLane(makeVector("xor", bits, entered))).kind;
    };
    expect(await verdictOn(bits)).toBe("wrong");
    expect(await verdictOn(makeVector("andNot", bits, leaving))).toBe("proved");
  });
});
