import fc from "fast-check";
import { expect, test } from "vitest";
import { codeBits } from "../../generator/model/format.ts";
import { SpecError, decodeText, loadSpecs } from "../../generator/spec/index.ts";

const RUNS = { seed: 20240229, numRuns: 600 };
const SPEC = `version: 1
formats:
  e3m3: &shape { exponentBits: 3, mantissaBits: 3, nanEncoding: all-ones, bias: 3 }
  wide: { <<: *shape, hasZero: false, paddingBits: 2, signed: false }
  i6: { integerBits: 6, signed: true, aliases: [six] }
conversions:
  - from: [f32, i6]
    to: e3m3
    rounding: [stochastic, to-odd]
    overflow: saturate
    width: [2, 4]
  - { from: f64, to: wide, via: f32, outside: nan, nan: { positive: 0xfc, negative: 0 } }
  - { from: i4, to: six, packing: { from: high-first }, randomBits: 3, name: shrink }
`;
const TOKENS = SPEC.split(/(\w+|\s)/).filter(Boolean);
const SCRAPS = [
  ..."[]{}:,-?&*!|>'\"%@`#\\\t\r\n\u2028\ufeff\ud800",
  ...["---", "...", "<<", "*shape", "!!binary ", "!!omap ", "!!set ", "!!pairs ", "? ", "- ", "~"],
  ...["__proto__", "constructor", "toString", "[a: b]", "[]", "{}", "/*", "*/", "//"],
  ...["0", "1", "-1", "11", "52", "64", "1e999", ".nan", "0x", "9".repeat(400), "p3109", "ieee"],
];

/** Gives whether the text was accepted. Anything but a result or a spec error is thrown on. */
function isAccepted(text, path) {
  try {
    for (const { name, to, widths } of loadSpecs([{ path, text }])[0].conversions) {
      expect(name).toMatch(/^[a-z][a-z\d_]*$/);
      expect(codeBits(to)).toBeLessThanOrEqual(64);
      expect(widths.every((width) => Number.isInteger(width) && width > 0)).toBe(true);
    }
    return true;
  } catch (error) {
    if (!(error instanceof SpecError)) throw error;
    for (const { line, cause, fix } of error.problems) {
      expect(line).toBeGreaterThan(0);
      expect(line).toBeLessThanOrEqual(text.split(/[\r\n]/).length);
      expect(cause && fix).toBeTruthy();
      expect(fix).not.toMatch(/Invalid input|Too (small|big)/);
    }
    return false;
  }
}

const path = fc.constantFrom("fuzz.yaml", "fuzz.json");

test("a damaged spec gives a result or a spec error", () => {
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...SCRAPS, ...new Set(TOKENS)));
  const outcomes = new Set();
  const property = fc.property(
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    path,
    (edits, path) => {
      const tokens = [...TOKENS];
      for (const [at, removed, token] of edits) tokens.splice(at % tokens.length, removed, token);
      outcomes.add(isAccepted(tokens.join(""), path));
    },
  );
  fc.assert(property, RUNS);
  expect(outcomes).toEqual(new Set([true, false]));
});

test("so does any value in any field", () => {
  const values = [...SPEC.matchAll(/(?<=: )(\[.*?\]|[\w-]+)/g)];
  const anything = fc.oneof(fc.json({ maxDepth: 2 }), fc.constantFrom(...SCRAPS, ...TOKENS));
  const property = fc.property(fc.constantFrom(...values), anything, (match, value) => {
    const text = SPEC.slice(0, match.index) + value + SPEC.slice(match.index + match[0].length);
    isAccepted(text, "fuzz.yaml");
  });
  fc.assert(property, RUNS);
});

test("so does noise", () => {
  const scraps = fc.array(fc.constantFrom(...SCRAPS, " ", "formats", "conversions"));
  const noise = fc.oneof(
    fc.uint8Array().map(decodeText),
    scraps.map((parts) => parts.join("")),
  );
  fc.assert(
    fc.property(noise, path, (text, path) => void isAccepted(text, path)),
    RUNS,
  );
});
