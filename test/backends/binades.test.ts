/** Floats that plain JavaScript narrows by a table of binades. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { binadeTableOf } from "../../generator/algorithms/binades.ts";
import { ROUNDINGS } from "../../generator/model/conversion.ts";
import { ts as typescript } from "../../templates/golden/support/conversions/typescript.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { importFresh } from "../../templates/golden/support/modules.ts";
import { scratchSuite } from "../support/scratch.ts";
import { builtIn, castBetween, named } from "../support/specs.ts";

const own = (name: string, facts: object) => ({ ...builtIn("f16"), name, ...facts });
const TARGETS = [
  builtIn("f16"),
  own("nine", { exponentBits: 2, mantissaBits: 6, bias: 1, nanEncoding: "all-ones" }),
  own("lopsided", { exponentBits: 7, mantissaBits: 6, bias: 20 }),
  own("fine", { exponentBits: 2, mantissaBits: 13, bias: 2 }),
];
const CONVERSIONS = ["f32", "f64"].flatMap((from) =>
  ROUNDINGS.filter((rounding) => rounding !== "stochastic").flatMap((rounding, at) =>
    [TARGETS[0], TARGETS[1 + (at % 3)]].map((to, which) => {
      const overflow = which === at % 2 ? "saturate" : "ieee";
      return named(
        `${from}_${to.name}_r${at}`,
        castBetween(from, "f16", { to, rounding, overflow }),
      );
    }),
  ),
);

describe("a table of binades", () => {
  const suite = scratchSuite(CONVERSIONS, { targets: ["ts"], wasm: false });
  testBackend(suite, typescript.plainJs);

  test("serves each of these conversions", () => {
    const source = readFileSync(join(suite.folder, "ts/scratch.ts"), "utf8");
    expect(source.match(/^function \w+Entry\(/gm)).toHaveLength(CONVERSIONS.length);
  });

  test("agrees with the scalar function beside every bit of every binade", async () => {
    const mantissas = Array.from({ length: 23 }, (_, bit) =>
      [1, 2, 3].flatMap((times) => [-1, 0, 1].map((step) => (times << bit) + step)),
    ).flat();
    const words = Uint32Array.from({ length: 512 * mantissas.length }, (_, at) => {
      return (at << 23) | (mantissas[at >> 9] & 0x7fffff);
    });
    const code = await importFresh(suite);
    const names = Object.keys(code).filter((name) => /^f32.*Array$/.test(name));
    expect(names).toHaveLength(CONVERSIONS.length / 2);
    for (const name of names) {
      const results = code[name](new Float32Array(words.buffer));
      const scalar = code[name.replace(/Array$/, "Bits")];
      expect(
        words.find((word, at) => results[at] !== scalar(word)),
        name,
      ).toBeUndefined();
    }
  });

  test.for<[string, object]>([
    ["stochastic rounding", { rounding: "stochastic" }],
    ["two roundings", { via: builtIn("bf16") }],
    ["a target without a sign", { to: own("unsigned", { signed: false }) }],
    ["a target without -0", { to: own("fnuz", { nanEncoding: "negative-zero" }) }],
    ["a target in which subnormals become normal", { to: own("deep", { bias: 140 }) }],
  ])("is not made for %s", ([, options]) => {
    expect(binadeTableOf(castBetween("f32", "f16", options))).toBeUndefined();
  });
});
