// Formats whose exponent ranges nearly coincide take shortcuts, which random formats rarely reach.
import { expect, test } from "vitest";
import { scalarProgram } from "../../generator/algorithms/convert.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import { ROUNDINGS } from "../../generator/model/conversion.ts";
import { codeBits } from "../../generator/model/format.ts";
import { randomWord, referenceCast } from "../../generator/reference/index.ts";
import { loadSpecs } from "../../generator/spec/index.ts";

const formats = {
  full: { exponentBits: 3, mantissaBits: 3, nanEncoding: "ieee" },
  brief: { exponentBits: 3, mantissaBits: 1, nanEncoding: "ieee" },
  powers: { exponentBits: 3, mantissaBits: 0, nanEncoding: "all-ones", hasZero: false },
  coarse: { exponentBits: 3, mantissaBits: 1, nanEncoding: "ieee", hasZero: false },
  fine: { exponentBits: 2, mantissaBits: 4, nanEncoding: "none", hasZero: false, bias: 3 },
  lower: { exponentBits: 3, mantissaBits: 2, nanEncoding: "none", hasZero: false, bias: 4 },
};

test.for(Object.keys(formats))("every code of %s converts as the reference does", (from) => {
  const conversions = Object.entries(formats).map(([to, { nanEncoding }]) => ({
    from,
    to,
    rounding: ROUNDINGS,
    overflow: nanEncoding === "none" ? "saturate" : ["saturate", "saturate-propagate", "ieee"],
  }));
  const [spec] = loadSpecs([{ path: "near.json", text: JSON.stringify({ formats, conversions }) }]);
  for (const cast of spec.conversions) {
    const codes = Array.from({ length: 2 ** codeBits(cast.from) }, (_, code) => code);
    const random = (code) => randomWord(1, BigInt(code));
    const expected = codes.map((code) => Number(referenceCast(cast, BigInt(code), random(code))));
    for (const strategy of ["integer", "float"]) {
      const run = evaluator(scalarProgram(cast, strategy));
      expect(
        codes.map((code) => run([code, random(code)])[0]),
        cast.name,
      ).toEqual(expected);
    }
  }
});
