/** NARROWCAST_SEED draws other conversions, and NARROWCAST_PROOFS says how many. */
import { describe, expect, test } from "vitest";
import { registerClaims, scalarSubject, simdSubject } from "../../generator/cli/proving/claims.ts";
import { prove } from "../../generator/proof/prove.ts";
import { emittedTypeScript, subjectIn, testSolver } from "../proof/support.ts";
import { Dice, drawConversion, drawFormat, drawFractional } from "../support/draw.ts";
import { specText } from "../support/specs.ts";

const seed = Number(process.env["NARROWCAST_SEED"] ?? 8);
const count = Number(process.env["NARROWCAST_PROOFS"] ?? 20);
const solver = testSolver();

describe.for([
  ["any formats", drawFormat, count],
  ["normalised and fixed-point formats", drawFractional, count / 2],
])(`seed ${seed}, %s`, ([, draw, proofs]) => {
  const dice = new Dice(seed);
  for (let index = 0; index < proofs; index++) {
    const conversion = drawConversion(dice, `drawn${index}`, draw);
    test(specText([conversion]), async () => {
      const subjects = {
        typescript: subjectIn(await emittedTypeScript([conversion]), conversion),
        scalar: scalarSubject(conversion),
        wasm: simdSubject(conversion, "wasm"),
        avx2: simdSubject(conversion, "avx2"),
        sse: simdSubject(conversion, "sse"),
        neon: simdSubject(conversion, "neon"),
        ...Object.fromEntries(
          registerClaims(conversion).map(({ title, subject }) => [title, subject()]),
        ),
      };
      for (const [name, subject] of Object.entries(subjects)) {
        const verdict = await prove(conversion, subject, solver);
        expect.soft(verdict, name).toEqual({ kind: "proved", wasCached: false });
      }
    });
  }
});
