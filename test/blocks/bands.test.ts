// TypeScript quantises a tall matrix in bands of rows, where that gives the whole matrix's bytes.
import { describe, expect, test } from "vitest";
import { bandRowsOf } from "../../generator/algorithms/bands.ts";
import { formulaOf } from "../../generator/model/formula/shorthand.ts";
import { quantizeTensors } from "../../generator/reference/tensors.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { importFresh, symbol } from "../../templates/golden/support/modules.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { blockSuite } from "./scratch.ts";

const own = (name: string, shape: string, index: string, code = "x"): string =>
  `{ name: ${name}, tensors: { w: "u8${shape}" }, fields: { q: "w${index}" }, value: q,
     quantize: { over: { cols: 1 }, store: { q: "${code}" } } }`;

/** Each format, and the rows that its bands are a multiple of. */
const FORMATS: Record<string, [string, number | undefined]> = {
  bnb_nf4: ["bnb_nf4", 64],
  fp8_block128: ["fp8_block128", 128],
  in_rows: ["{ extends: gguf_q5_1, name: in_rows, inRows: true }", 1],
  fp8_tensor: ["fp8_tensor", undefined],
  transposed: [own("transposed", "[cols][rows]", "[c][r]"), undefined],
  upended: [own("upended", "[rows][cols]", "[rows - 1 - r][c]"), undefined],
  sparse: [own("sparse", "[2 * rows][cols]", "[r][c]"), undefined],
  rising: [own("rising", "[rows][cols]", "[r][c]", "x + min(r, 200)"), undefined],
  striped: [own("striped", "[rows][cols]", "[r][c]", "x + r % 8"), 8],
  // Its bands would overlap, which only their sizes tell.
  shifted: [own("shifted", "[rows + 1][cols]", "[r + 1][c]"), 1],
};

const text = `blocks: [${Object.values(FORMATS).map(([entry]) => entry)}]`;
const suite = blockSuite(text, undefined, { targets: ["ts"] });
const formulas = loadSpecs([{ path: "scratch.yaml", text }])[0].blocks.map(formulaOf);

describe.for(formulas)("$name", (formula) => {
  test("has bands where its layout allows", () => {
    expect(bandRowsOf(formula)).toBe(FORMATS[formula.name][1]);
  });

  test("stores a matrix of several bands as the reference does", async () => {
    const shape = { rows: 131, cols: 261 };
    const values = Float32Array.from({ length: 131 * 261 }, (_, at) => 99 * Math.sin(at * at));
    const { tensors } = quantizeTensors(formula, shape, values);
    for (const api of [WebAssembly, undefined]) {
      const quantize = (await importFresh(suite))[symbol(formula, "Quantize")];
      const stored = Object.values(withWebAssembly(api, () => quantize(values, shape)));
      expect(stored.map((bytes, at) => Buffer.compare(bytes, tensors[at]))).toEqual(
        tensors.map(() => 0),
      );
    }
  });
});
