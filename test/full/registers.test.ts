// Conversions of a whole register: emulated, assembled and proved, for CUTLASS's pairs and for formats of our own.
import { describe, expect, test } from "vitest";
import { PACKED_CONVERSIONS } from "../../bench/peers/conversions.ts";
import { registerClaims } from "../../generator/cli/proving/claims.ts";
import { loadSpecs } from "../../generator/index.ts";
import { reachable } from "../../generator/ir/program.ts";
import { registerPathsOf } from "../../generator/emit/cuda/vectors.ts";
import { planOf } from "../../generator/emit/plan.ts";
import { prove } from "../../generator/proof/prove.ts";
import { registerSubject } from "../../generator/proof/registers.ts";
import { spelledOut } from "../../generator/schedule/registers/operations.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { ampere, blackwell, hopper } from "../cuda/emulator/machine.ts";
import { testSolver } from "../proof/support.ts";
import { RUNNERS } from "../support/runners.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";

const OWN = `
formats:
  i3: { integerBits: 3, signed: true }
  u6: { integerBits: 6, signed: false }
  e1m2: { exponentBits: 1, mantissaBits: 2, nanEncoding: none }
  mine: { exponentBits: 3, mantissaBits: 4, nanEncoding: none }
conversions:
  - { from: i3, to: [f16, e4m3], width: [3, 8] }
  - { from: u6, to: bf16, packing: dense, width: 16 }
  - { from: e1m2, to: [bf16, f32], packing: high-first, width: [6, 8] }
  - { from: mine, to: [f16, bf16], width: [2, 4] }
  - { from: f32, to: bf16, rounding: stochastic, width: [2, 4] }
`;

const conversionsOf = (text) => loadSpecs([{ path: "registers.yaml", text }])[0].conversions;
const hasProgram = (conversion) => registerClaims(conversion).length > 0;
const packed = conversionsOf(JSON.stringify({ conversions: PACKED_CONVERSIONS })).filter(
  hasProgram,
);
const own = conversionsOf(OWN);
const solver = testSolver();

test("formats of our own get programs too", () => {
  expect(own.filter((each) => !hasProgram(each)).map(({ name }) => name)).toEqual([]);
  expect(packed.length).toBeGreaterThan(40);
});

describe.for([
  ["CUTLASS's pairs", packed],
  ["formats of our own", own],
])("%s", ([, conversions]) => {
  const suite = scratchSuite(conversions, { targets: ["cuda"] });
  for (const machine of [ampere, hopper, blackwell])
    testBackend(suite, RUNNERS.conversions.cuda.on(machine));
});

test.for(own.flatMap(registerClaims))("proves $title", async ({ conversion, subject }) => {
  expect(await prove(conversion, subject(), solver)).toMatchObject({ kind: "proved" });
});

test.for([
  ["i4", "f16"],
  ["e2m1", "e4m3"],
])("the program of %s to %s is refuted with its constants changed", async ([from, to]) => {
  const conversion = named("subject", castBetween(from, to), [8]);
  const plan = planOf(conversion);
  const [{ program }] = registerPathsOf(plan, 8).values();
  const kinds = [];
  for (const constant of reachable(program.results).filter(({ op }) => op === "const")) {
    const { lo, hi } = constant;
    Object.assign(constant, { lo: (lo ^ 1) >>> 0, hi: (hi ^ 1) >>> 0 });
    const subject = registerSubject(spelledOut(program), plan.from, plan.to, 8);
    kinds.push((await prove(conversion, subject, solver)).kind);
    Object.assign(constant, { lo, hi });
  }
  expect(kinds.filter((kind) => kind === "wrong").length).toBeGreaterThan(kinds.length / 2);
});
