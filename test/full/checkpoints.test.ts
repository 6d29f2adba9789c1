// What the tools that write checkpoints answered, on every backend.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { resultsAs } from "../../generator/emit/golden/stored.ts";
import { isRecord } from "../../generator/model/formula/formula.ts";
import { dequantizeTensors } from "../../generator/reference/tensors.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { testBlocksEverywhere } from "../blocks/scratch.ts";
import { OWN_MACHINES } from "../support/machines.ts";
import { hasSharedData, readSafetensors, readSharedJson } from "../support/shared.ts";
import { builtIn } from "../support/specs.ts";

const FOLDER = "conformance/checkpoints";

const shipped = readFileSync(new URL("../../specs/checkpoints.yaml", import.meta.url), "utf8");
const names = loadSpecs([{ path: "checkpoints.yaml", text: shipped }])[0].blocks.map(
  ({ name }) => name,
);
const index = (hasSharedData ? readSharedJson(`${FOLDER}/index.json`).cases : []).filter(
  ({ entry }) => names.includes(entry?.extends),
);

/** Files with the same entry share its code. */
const entries = [...new Set(index.map(({ entry }) => JSON.stringify(entry)))];
const nameOf = ({ entry }) => `${entry.extends}_${entries.indexOf(JSON.stringify(entry))}`;
const blocks = new Map(index.map((each) => [nameOf(each), { ...each.entry, name: nameOf(each) }]));
const text = JSON.stringify({ blocks: hasSharedData ? [...blocks.values()] : names });

function observedCases(formula, { file, shape: [rows, cols], quantise, arithmetic }) {
  const tensors = readSafetensors(`${FOLDER}/${file}`);
  const stored = formula.tensors.map(({ key }) => tensors[key]);
  const size = isRecord(formula) ? { count: rows * cols } : { rows, cols };
  const of = (direction, format, values) => ({ direction, format, ...size, values, stored });
  const cases = [of("dequantize", "f32", tensors.expected_f32 ?? tensors.expected)];
  // The oracle's own 16-bit result comes widened, so narrowing it is exact.
  if (tensors.expected_f32) {
    const widened = new Uint32Array(tensors.expected.buffer);
    cases.push(of("dequantize", arithmetic, resultsAs(builtIn(arithmetic), widened)));
  }
  if (quantise && formula.quantizer) cases.push(of("quantize", "f32", tensors.input));
  return cases;
}

const casesOf = (formula) =>
  index
    .filter((each) => nameOf(each) === formula.name)
    .flatMap((each) => observedCases(formula, each));

describe.skipIf(!hasSharedData)("checkpoints of outside tools", () => {
  test("cover every shipped formula", () => {
    expect(new Set(index.map(({ entry }) => entry.extends))).toEqual(new Set(names));
  });

  test("agree with the reference", () => {
    for (const formula of loadSpecs([{ path: "checkpoints.json", text }])[0].blocks) {
      for (const { direction, format, count, stored, values, ...given } of casesOf(formula)) {
        if (direction !== "dequantize" || format !== "f32") continue;
        const shape = count ? { rows: count / formula.extent, cols: formula.extent } : given;
        const bits = dequantizeTensors(formula, { ...shape, tensors: stored });
        expect(Buffer.compare(bytesOf(Uint32Array.from(bits)), values), formula.name).toBe(0);
      }
    }
  });

  testBlocksEverywhere(text, casesOf, OWN_MACHINES);
});
