import fc from "fast-check";
import { expect, test } from "vitest";
import { OPERATORS } from "../../generator/model/formula/term.ts";
import { SpecError } from "../../generator/spec/index.ts";
import { formulasIn } from "../spec/formula-support.ts";

const RUNS = { seed: Number(process.env["NARROWCAST_SEED"] ?? 13), numRuns: 150 };

const RECORD = `blocks:
  - name: a
    record: { values: 8, bytes: 6 }
    params: { half: 4, scale: f16 }
    tables: { t: [1, -2, 3, 0.5], g: [[0, 1], [2, 3]] }
    fields:
      d: scale(bits(0, 0, 16))
      q: bits(2 + i%half, 4*(i/half), 2) + 4 * bits(2 + i%half, 4*(i/half) + 2, 2)
      k: g[i % 2][q & 1]
    value: d * t[k] * q
    quantize:
      over: { values: 8 }
      where: { top: amax(x) / 15 }
      store: { d: top, q: "when(d == 0, 0, round(x / d))" }
  - { extends: a, name: b, params: { scale: bf16 }, only: [reader] }
`;
const MATRIX = `blocks:
  - name: a
    params: { half: 4, scale: f16 }
    tables: { t: [1, -2, 3, 0.5] }
    tensors:
      w: u4[rows][cols]
      g: scale[rows][ceilDiv(cols, half)]
    fields:
      d: g[r][c / half]
      q: w[r][c]
    value: d * q
    quantize:
      over: { rows: 1, cols: half }
      store: { d: max(x) / 15, q: x / d }
`;

const NAMES = "i r c n rows cols x d q k t g w half scale top".split(" ");
const NUMBERS = "0 1 2 7 31 32 255 0.5 1e38 16777217 2147483648 4294967295".split(" ");
const CALLS = "bits when pow2 ceilDiv abs min max amax trunc round f16 i8 u32 f32 e2m1 scale";
const SCRAPS = [
  ..."()[]{},:?.;#'\"`\\!~=$@\n\u00d7\u2028\ud800",
  ..."** && // /* => ... ++ <!-- in new async __proto__ constructor 1n 0x 1e999 /a/ ${".split(" "),
];

const { expression } = fc.letrec<{ expression: string }>((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...NAMES, ...NUMBERS),
    fc
      .tuple(tie("expression"), fc.constantFrom(...OPERATORS), tie("expression"))
      .map((parts) => `(${parts.join(" ")})`),
    tie("expression").map((operand) => `-(${operand})`),
    fc
      .tuple(fc.constantFrom(...CALLS.split(" ")), fc.array(tie("expression"), { maxLength: 3 }))
      .map(([name, args]) => `${name}(${args.join(", ")})`),
    fc
      .tuple(fc.constantFrom("t", "g", "w"), fc.array(tie("expression"), { maxLength: 2 }))
      .map(([name, indices]) => name + indices.map((index) => `[${index}]`).join("")),
  ),
}));

/** Gives whether the text was accepted. Anything but a result or a located problem is thrown on. */
function isAccepted(text: string): boolean {
  try {
    formulasIn(text);
    return true;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    const lines = text.split("\n");
    for (const { line, column, cause, fix } of error.problems) {
      expect(column).toBeGreaterThan(0);
      expect(column).toBeLessThanOrEqual(lines[line - 1]!.length + 1);
      expect(cause && fix).toBeTruthy();
      expect(cause + fix).not.toMatch(/undefined|NaN|Infinity|\[object|Invalid input/);
    }
    return false;
  }
}

function expectBothOutcomes(texts: fc.Arbitrary<string>): void {
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(texts, (text) => void outcomes.add(isAccepted(text))),
    RUNS,
  );
  expect(outcomes).toEqual(new Set([true, false]));
}

const SPECS = [
  ["a record", RECORD],
  ["a matrix", MATRIX],
] as const;

test.for(SPECS)(
  "any expression for any operand of %s gives a spec or a located problem",
  ([, spec]) => {
    const operands = [...spec.matchAll(/(?<=^ {4,}\w+: [^{\n]*)\b\w+\b(?![([])/gm)];
    expectBothOutcomes(
      fc
        .tuple(fc.constantFrom(...operands), expression)
        .map(
          ([{ 0: old, index }, text]) =>
            spec.slice(0, index) + text + spec.slice(index + old.length),
        ),
    );
  },
);

test.for(SPECS)("so does any damage to %s", ([, spec]) => {
  const tokens = spec.split(/(\w+|\S)/).filter(Boolean);
  const edit = fc.tuple(
    fc.nat(tokens.length - 1),
    fc.nat(1),
    fc.constantFrom("", ...SCRAPS, ...NUMBERS, ...new Set(tokens)),
  );
  expectBothOutcomes(
    fc
      .array(edit, { minLength: 1, maxLength: 2 })
      .map((edits) =>
        edits
          .reduce((all, [at, removed, token]) => all.toSpliced(at, removed, token), tokens)
          .join(""),
      ),
  );
});

test("so does noise for an expression", () => {
  const noise = fc.array(fc.constantFrom(...SCRAPS, ...OPERATORS, ...NUMBERS, " ", "i", "q"), {
    maxLength: 6,
  });
  expectBothOutcomes(
    noise.map((parts) =>
      RECORD.replace("d * t[k] * q", () => JSON.stringify(`d * q${parts.join("")}`)),
    ),
  );
});
