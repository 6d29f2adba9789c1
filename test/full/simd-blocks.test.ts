// The paths of the SIMD schedule that the golden tests' ragged shapes and noisy scales seldom take.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { matrixEncoding, quantizerInputs } from "../../generator/emit/golden/formula-cases.ts";
import { casesOn } from "../../generator/emit/golden/row-cases.ts";
import { resultsAs, type StoredCase } from "../../generator/emit/golden/stored.ts";
import { BFLOAT16, BINARY16, BINARY32, type Format } from "../../generator/model/format.ts";
import { isRecord, type Formula } from "../../generator/model/formula/formula.ts";
import { formulaOf } from "../../generator/model/formula/shorthand.ts";
import { noisyTensors } from "../../generator/reference/formula-inputs.ts";
import { dequantizeTensors, type Shape, type Stored } from "../../generator/reference/tensors.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import type { Machine } from "../../templates/golden/support/machines.ts";
import { blockSuite, byKind } from "../blocks/scratch.ts";
import { read, write } from "../cli/support.ts";
import { fastMathArm, fastMathAvx2, sanitizedX86 } from "../support/machines.ts";
import { RUNNERS } from "../support/runners.ts";

const HEADER = "cuda/scratch.cuh";
const FORMATS = [BINARY32, BINARY16, BFLOAT16];

/** Runs TypeScript and the machines, and gives a way to read the header. */
function testOnHosts(
  text: string,
  casesOf: (formula: Formula) => StoredCase[],
  machines: readonly Machine[],
): () => string {
  const suite = blockSuite(text, (entry) => casesOf(formulaOf(entry)), { targets: ["ts", "cuda"] });
  for (const [kind, part] of byKind(suite)) {
    const { ts, cuda } = RUNNERS[kind];
    for (const backend of [...ts.backends(), ...machines.map(cuda.on)]) testBackend(part, backend);
  }
  return () => read(join(suite.folder, HEADER));
}

function bodyOf(header: string, name: string): string | undefined {
  return new RegExp(`^NARROWCAST_FOR_\\w+ \\w+ ${name}\\([^]*?^}`, "m").exec(header)?.[0];
}

function versionsOf(name: string): string[] {
  return ["avx2", "sse", "neon"].map((unit) => `${name}_${unit}`);
}

describe("quantising a matrix that leaves no group or step short", () => {
  /** Each has lines of more than one batch, or more than one tile each way. */
  // prettier-ignore
  const SHAPES: Record<string, [fields: string, ...Shape[]]> = {
    one_line: ["extends: bnb_nf4", { rows: 96, cols: 34 }],
    with_biases: ["extends: mlx_affine3", { rows: 3, cols: 1088 }],
    with_zeros: ["extends: onnx_nbits4_asym", { rows: 3, cols: 1056 }],
    transposed: ["extends: awq_int4", { rows: 8, cols: 384 }],
    by_row: ["extends: fp8_row", { rows: 3, cols: 1056 }, { rows: 48, cols: 32 }],
    by_tensor: ["extends: int8_tensor", { rows: 3, cols: 1056 }],
    by_tile: ["extends: fp8_block128, params: { group: 64 }", { rows: 66, cols: 96 }],
    tiled_scales: ["extends: nvfp4, scaleLayout: tiled", { rows: 3, cols: 1056 }],
    drawn: ["extends: mxfp4, rounding: stochastic, inRows: true", { rows: 3, cols: 1056 }],
  };

  function casesOf(formula: Formula): StoredCase[] {
    const [, ...shapes] = SHAPES[formula.name]!;
    const { rowsOf } = formula;
    const casesIn = (shape: Shape, format: Format): StoredCase[] => {
      if (rowsOf) return casesOn(rowsOf, shape, format, false);
      // A NaN anywhere in a large group hides the rest of it, so ordinary values get a case of their own.
      const inputs = quantizerInputs(formula, 64, 0);
      return [inputs, inputs.subarray(-511)].map((each) =>
        matrixEncoding(formula, shape, format, each),
      );
    };
    return shapes.flatMap((shape) => FORMATS.flatMap((format) => casesIn(shape, format)));
  }

  /** Its serial quantisers end the program, so a case passes only by way of the SIMD ones. */
  function withoutSerial(machine: Machine): Machine {
    const build = (folder: string, source: string): Promise<string> => {
      const [header, serial] = [read(join(folder, HEADER)), /void \w+_quantize_serial\([^{;]+{/g];
      expect(header.match(serial)).toHaveLength(Object.keys(SHAPES).length);
      write(join(folder, "trapped", HEADER), header.replace(serial, "$& __builtin_trap();"));
      return machine.build(join(folder, "trapped"), source);
    };
    return { ...machine, build };
  }

  const entries = Object.entries(SHAPES).map(
    ([name, [fields]]) => `{ name: ${name}, ${fields}, only: [quantize, dequantize] }`,
  );
  const header = testOnHosts(`blocks: [${entries.join(", ")}]`, casesOf, [
    sanitizedX86,
    ...[fastMathAvx2, fastMathArm].map(withoutSerial),
  ]);

  test("has a version in each instruction set", () => {
    const names = Object.keys(SHAPES).flatMap((name) => versionsOf(`${name}_quantize`));
    expect(names.filter((name) => !bodyOf(header(), name))).toEqual([]);
  });
});

describe("decoding", () => {
  /** Each scale's tensor, and its first byte and stride there. */
  type Scale = [tensor: number, offset: number, stride: number];

  /** No count of scales fills whole registers. */
  // prettier-ignore
  const SCALED: Record<string, [Shape, ...Scale[]]> = {
    gguf_q5_0: [{ rows: 35, cols: 32 }, [0, 0, 22]],
    gguf_q4_k: [{ rows: 5, cols: 256 }, [0, 0, 144], [0, 2, 144]],
    gguf_iq2_xxs: [{ rows: 5, cols: 256 }, [0, 0, 66]],
    gguf_iq3_s: [{ rows: 5, cols: 256 }, [0, 0, 110]],
    one_line: [{ rows: 11, cols: 107 }, [1, 0, 2]],
    by_rows: [{ rows: 3, cols: 192 }, [1, 0, 2], [2, 0, 2]],
  };
  const SPEC = `
blocks:
  - { extends: gguf_q5_0, only: dequantize }
  - { extends: gguf_q4_k, only: dequantize }
  - { extends: gguf_iq2_xxs, only: dequantize }
  - { extends: gguf_iq3_s, only: dequantize }
  - { name: one_line, extends: bnb_nf4, params: { scale: f16 }, only: dequantize }
  - { name: by_rows, extends: mlx_affine4, params: { scale: f16 }, only: dequantize }`;
  const [INFINITE, NAN] = [0x7c00, 0xfe01];

  function caseOf(formula: Formula, stored: Stored, range?: [number, number]): StoredCase {
    const { rows, cols, tensors } = stored;
    const [firstRow, rowCount] = range ?? [0, rows];
    const bits = dequantizeTensors(formula, stored, firstRow).slice(0, rowCount * cols);
    return {
      direction: "dequantize",
      format: "f32",
      ...(isRecord(formula) ? { count: rows * cols } : { rows, cols }),
      ...(range && { firstRow, rowCount }),
      values: resultsAs(BINARY32, bits),
      stored: tensors,
    };
  }

  /** Any one scale that is not finite has every value mended, so each takes a turn as the only one. */
  function casesOf(formula: Formula): StoredCase[] {
    const [shape, ...scales] = SCALED[formula.name]!;
    const noisy = noisyTensors(formula, shape, 0);
    const places = scales.flatMap(([tensor, offset, stride]) =>
      Array.from({ length: noisy.tensors[tensor]!.length / stride }, (_, at) => ({
        tensor,
        byte: offset + at * stride,
      })),
    );
    const withBadScale = (bad: number): Stored => {
      const tensors = noisy.tensors.map((bytes) => bytes.slice());
      for (const [at, { tensor, byte }] of places.entries()) {
        const code = at !== bad ? 0x3c00 + 37 * at : at % 2 === 0 ? NAN : INFINITE;
        new DataView(tensors[tensor]!.buffer).setUint16(byte, code, true);
      }
      return { ...noisy, tensors };
    };
    // In one line, these start and end within a step.
    const ranges = Array.from({ length: isRecord(formula) ? 0 : shape.rows }, (_, first) =>
      [...new Set([1, shape.rows - first])].map((count): [number, number] => [first, count]),
    ).flat();
    return [
      ...[-1, ...places.keys()].map((bad) => caseOf(formula, withBadScale(bad))),
      ...ranges.map((range) => caseOf(formula, withBadScale(4), range)),
    ];
  }

  const header = testOnHosts(SPEC, casesOf, [sanitizedX86, fastMathAvx2, fastMathArm]);

  test.for(Object.keys(SCALED))("%s mends NaNs in a second pass", (name) => {
    for (const version of versionsOf(`${name}_dequantize`))
      expect(bodyOf(header(), version), version).toMatch(/worst >= 0x7f800000u/);
  });

  test.for(["gguf_iq2_xxs", "gguf_iq3_s"])("%s stages the points of its grid", (name) => {
    for (const version of versionsOf(`${name}_dequantize`))
      expect(bodyOf(header(), version), version).toMatch(/unsigned \w+_words\[/);
  });
});
