/** Every planted fault gives a counterexample that the reference confirms, or changes no result. */
import { beforeAll, describe, expect, test } from "vitest";
import { conversionKernel } from "../../generator/algorithms/simd/kernel.ts";
import { vectorsOf } from "../../generator/ir/simd/vector.ts";
import { codeBits } from "../../generator/model/format.ts";
import { prove } from "../../generator/proof/prove.ts";
import { laneSubject } from "../../generator/proof/vectors.ts";
import { referenceCast, stochasticThreshold, testInputs } from "../../generator/reference/index.ts";
import { edited, emittedTypeScript, subjectIn, testSolver } from "../proof/support.ts";
import { castBetween, named } from "../support/specs.ts";

const solver = testSolver();

/** Gives the verdict, once the reference has borne it out. */
async function judge(cast, subject) {
  const verdict = await prove(cast, subject, solver);
  expect(verdict.reason).toBeUndefined();
  if (verdict.kind === "wrong") {
    expect(verdict.expected).toBe(referenceCast(cast, verdict.code, Number(verdict.random)));
    if (!verdict.fault) expect(verdict.actual).not.toBe(verdict.expected);
  } else {
    const differs = (code) => {
      const random = stochasticThreshold(cast, code) - Number(code & 1n);
      return subject.replay(code, BigInt(random)) !== referenceCast(cast, code, random);
    };
    expect([...testInputs(cast)].find(differs)).toBeUndefined();
  }
  return verdict;
}

const SWAPS = { "<": "<=", "<=": "<", ">": ">=", ">=": ">", "===": "!==", "!==": "===" };
const MUTATIONS = {
  "a constant off by one": [
    /\b(?<!\[|at \+ |words, )(0x[\da-f]+|\d+)(n?)\b/g,
    ([, digits, suffix]) => [1n, -1n].map((step) => `(${BigInt(digits) + step}${suffix})`),
  ],
  "a swapped comparison": [
    /(?<= )([<>]=?|[=!]==)(?= )/g,
    ([text]) =>
      [
        ...new Set([SWAPS[text], text.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"))]),
      ].filter((other) => other !== text),
  ],
};

/** The functions that `subjectBits` needs, without comments, and their helpers. */
async function partsOf(conversion) {
  const text = (await emittedTypeScript([conversion])).replace(/\/\/.*|\/\*[^]*?\*\//g, "");
  const found = (pattern) => (text.match(pattern) ?? []).join("\n");
  return {
    functions: found(/^((export )?function|const) subject(Bits|Words|InFull|Entry)\b[^]*?^};?/gm),
    rest: found(
      /^const (scratchCache|scratchViews|subjectTable|tabled)\b[^]*?;$|^function (createViews|fillTable|minWithoutBranch|checkRandom)[^]*?^}/gm,
    ),
  };
}

describe.each([
  ["f32", "e4m3", {}],
  ["f64", "f16", {}],
  ["f32", "bf16", { rounding: "stochastic" }],
  ["f16", "f64", {}],
  ["f32", "i8", { rounding: "toward-negative" }],
])("%s to %s %j", (from, to, options) => {
  const conversion = named("subject", castBetween(from, to, options));
  let functions, rest;
  beforeAll(async () => ({ functions, rest } = await partsOf(conversion)));
  const judgeText = (text) => judge(conversion, subjectIn(`${text}\n${rest}`, conversion));

  test("as emitted", async () => expect((await judgeText(functions)).kind).toBe("proved"));

  test.each(Object.keys(MUTATIONS))("%s, in every place", async (name) => {
    const [pattern, replacements] = MUTATIONS[name];
    const kinds = [];
    for (const match of functions.matchAll(pattern)) {
      const [before, after] = [
        functions.slice(0, match.index),
        functions.slice(match.index + match[0].length),
      ];
      for (const text of replacements(match))
        kinds.push((await judgeText(before + text + after)).kind);
    }
    expect(kinds.filter((kind) => kind === "wrong").length).toBeGreaterThan(kinds.length / 2);
  });

  test("a fault at a single input", async () => {
    const code = { f16: 0x3c01n, f32: 0x3f9e0652n, f64: 0x3ff3c0ca428c59fbn }[from];
    const fault = `if (bits === ${code}${from === "f64" ? "n" : ""}) return ${to === "f64" ? "0n" : 0};`;
    const verdict = await judgeText(edited(functions, /function subjectBits[^{]*{/, `$& ${fault}`));
    expect(verdict).toMatchObject({ kind: "wrong", code, actual: 0n });
  });
});

test.each([
  ["f64", "e4m3", "all of it", /\blow( >>> 0)? !== 0/, "false"],
  ["f64", "bf16", "one bit of it", /\blow( >>> 0)? !== 0/, "(low & ~0x400) !== 0"],
  ["f64", "f16", "in the test for a boundary", /\(low \| /, "(0x80000000 | "],
  ["i64", "f32", "all of it", /Low !== 0/, "Low !== 0 && false"],
])("%s to %s with a dropped sticky bit: %s", async (from, to, _, pattern, replacement) => {
  const conversion = named("subject", castBetween(from, to));
  const { functions, rest } = await partsOf(conversion);
  const subject = subjectIn(`${edited(functions, pattern, replacement)}\n${rest}`, conversion);
  expect(await judge(conversion, subject)).toMatchObject({ kind: "wrong", fault: undefined });
});

/** Each gives a faulty twin of a vector, or nothing where it does not apply. */
const VECTOR_MUTATIONS = [
  ({ op, value, bits }) => op === "constant" && { value: (value + 1) % 2 ** bits },
  ({ op, table }) => op === "lookup" && { table: table.with(3, table[3] ^ 1) },
  ({ op, args }) => ["greaterSigned", "andNot", "sub"].includes(op) && { args: args.toReversed() },
  ({ op }) => op === "narrowSigned" && { op: "narrow" },
];

test.each([
  ["f32", "e2m1", "wasm", "fadd"],
  ["e4m3", "f16", "wasm", "lookup"],
  ["i32", "i4", "avx2", "narrowSigned"],
])("the SIMD program of %s to %s for %s, mutated at each step", async (from, to, unit, method) => {
  const conversion = named("subject", castBetween(from, to));
  const kernel = conversionKernel(conversion, unit);
  const vectors = vectorsOf(kernel.results);
  expect(vectors.map(({ op }) => op)).toContain(method);
  const kinds = [];
  for (const vector of vectors) {
    const original = { ...vector };
    for (const change of VECTOR_MUTATIONS.map((mutate) => mutate(original)).filter(Boolean)) {
      Object.assign(vector, change);
      kinds.push((await judge(conversion, laneSubject(kernel, codeBits(conversion.from)))).kind);
      Object.assign(vector, original);
    }
  }
  expect(kinds.filter((kind) => kind === "wrong").length).toBeGreaterThan(kinds.length / 2);
});
