/** The kernels for whole tiles of a block format: a lane takes a run, and nothing is checked. */
import { placesKernel } from "../../kernels/shape.ts";
import { refer } from "../../link/reference.ts";
import { geometryOf } from "../../model/block.ts";
import { hasForm, recordBytes, RUN, shorthandOf } from "../../model/formula/formula.ts";
import type { Formula, MatrixFormula, RecordFormula } from "../../model/formula/formula.ts";
import { WARP } from "../../schedule/gpu.ts";
import { TENSOR_ALIGNMENT } from "../../schedule/readers/frame.ts";
import { tileLayoutOf } from "../../schedule/readers/tiles.ts";
import { wordsOfRecord } from "../../schedule/writers.ts";
import { render } from "../templates.ts";
import { declareKernel, type CudaFile } from "./file.ts";
import { readerOf } from "./readers.ts";
import { arraysOf, partsOf, VALUES } from "./records.ts";
import { writerOf } from "./writers.ts";

/** What a lane's registers, and a block's shared memory, have room for. */
const MOST_PER_LANE = { values: 64, written: 80, copied: 160 };

/** What a launcher needs to know of a tile kernel. */
export interface Tiles {
  readonly kernel: string;
  readonly values: number;
  /** This many tiles hold whole records. */
  readonly step: number;
  /** A test of the launcher's arrays, and whether the kernel can do without it. */
  readonly isAligned: string;
  readonly takesSkewed: boolean;
}

function declareTiles(
  file: CudaFile,
  name: string,
  template: string,
  context: () => object,
): string {
  const kernel: string = file.module.declare({
    names: [`${name}_tiles`],
    key: `tiles ${name}`,
    visibility: "private",
    when: "launch",
    code: () => render(template, { ...context(), name: kernel }),
  });
  return kernel;
}

function alignmentTest(arrays: readonly (readonly [name: string, bytes: number])[]): string {
  const tests = arrays.filter(([, bytes]) => bytes > 1);
  return tests.map(([name, bytes]) => `${refer("is_multiple")}(${name}, ${bytes}u)`).join(" && ");
}

const scaleParameter = (isScaled: boolean): string[] =>
  isScaled ? [`${refer("scale_source")} tensor_scale`] : [];
const scaleValue = (isScaled: boolean): string[] =>
  isScaled ? [`${refer("bit_cast")}<float>(${refer("bits_of")}(tensor_scale))`] : [];

export function decodingTiles(file: CudaFile, formula: RecordFormula): Tiles {
  const { name, tensors, hasTensorScale } = partsOf(formula, "dequantize");
  const { step, bytes: copied, alignments } = tileLayoutOf(formula);
  const takesSkewed = step === 1 && copied.reduce((a, b) => a + b) <= WARP * MOST_PER_LANE.copied;
  const copies = tensors.map(
    (tensor, at) => `${refer("aligned_copy")}<${at}u, ${copied[at]}u>(${tensor}, run)`,
  );
  const kernel = declareTiles(file, name, "cuda/decoding-tiles", () => ({
    parameters: [...arraysOf("dequantize", tensors), ...scaleParameter(hasTensorScale)],
    reader: readerOf(formula),
    inPlace: [...tensors, "run", ...scaleValue(hasTensorScale)],
    copied: takesSkewed && [...copies, "run % 32u", ...scaleValue(hasTensorScale)],
  }));
  const needs = tensors.map((tensor, at) => [tensor, alignments[at]!] as const);
  const isAligned = alignmentTest([...needs, ["dst", TENSOR_ALIGNMENT]]);
  return { kernel, values: WARP * RUN, step, isAligned, takesSkewed };
}

/** For a matrix whose rows are whole runs, and whose tensors are aligned. */
export function matrixTiles(
  file: CudaFile,
  formula: MatrixFormula,
): Omit<Tiles, "values" | "step" | "takesSkewed"> | undefined {
  if (!hasForm({ ...formula, only: undefined }, "reader")) return undefined;
  const { name, tensors, hasTensorScale } = partsOf(formula, "dequantize");
  const kernel = declareTiles(file, name, "cuda/matrix-tiles", () => ({
    parameters: [...arraysOf("dequantize", tensors), ...scaleParameter(hasTensorScale)],
    reader: readerOf(formula),
    tensors,
    scale: scaleValue(hasTensorScale),
  }));
  return { kernel, isAligned: alignmentTest(tensors.map((tensor) => [tensor, TENSOR_ALIGNMENT])) };
}

/** Which of a writer's words go to which byte of a record in each tensor. */
function placementsOf(
  record: RecordFormula,
): { tensor: number; byte: number; bytes: number; word: number }[] {
  const block = shorthandOf(record);
  if (!block) return [{ tensor: 0, byte: 0, bytes: recordBytes(record.tensors[0]!), word: 0 }];
  const { scaleBytes, elementBytes, elementStart } = geometryOf(block);
  return [
    { tensor: 0, byte: 0, bytes: scaleBytes, word: wordsOfRecord(record).codes },
    { tensor: record.tensors.length - 1, byte: elementStart, bytes: elementBytes, word: 0 },
  ];
}

/** A matrix's rows must be whole records. Its kernel takes `rows` and `cols` too, if its scales are tiled. */
export function encodingTiles(
  file: CudaFile,
  formula: Formula,
  record: RecordFormula,
): Tiles | undefined {
  const { name, tensors, hasTensorScale, isStochastic, stream } = partsOf(formula, "quantize");
  const records = RUN % record.extent === 0 ? RUN / record.extent : 1;
  const values = records * record.extent;
  const sizes = record.tensors.map(recordBytes);
  const fits =
    values <= MOST_PER_LANE.values &&
    records * sizes.reduce((a, b) => a + b) <= MOST_PER_LANE.written;
  // A lane loads whole vectors of 16-bit values, and a record starts on a word of them.
  if (!fits || values % 8 !== 0 || record.extent % 2 !== 0) return undefined;

  const isTiled = formula.rowsOf?.scaleLayout === "tiled";
  const locate = (): string =>
    declareKernel(
      file,
      `${formula.name}_places`,
      "launch",
      () => placesKernel(formula as MatrixFormula, file.device),
      formula,
    );
  const placements = placementsOf(record).map((each) => ({
    ...each,
    name: tensors[each.tensor],
    stride: sizes[each.tensor],
  }));
  const kernel = declareTiles(file, name, "cuda/encoding-tiles", () => ({
    parameters: [
      `const ${VALUES} src`,
      ...tensors.map((tensor) => `unsigned char* ${tensor}`),
      ...scaleParameter(hasTensorScale),
      ...(isStochastic ? ["unsigned seed", "unsigned long long start_index"] : []),
      ...(isTiled ? ["unsigned rows", "unsigned cols"] : []),
    ],
    size: record.extent,
    records,
    values,
    isStochastic,
    hasTensorScale,
    writer: writerOf(file, formula, record),
    arguments: [...(hasTensorScale ? ["scale"] : []), ...stream],
    pieces: tensors
      .map((tensor, at) => ({ tensor, at, bytes: records * sizes[at]! }))
      .slice(Number(isTiled)),
    placements: placements.slice(Number(isTiled)),
    scattered: isTiled && { ...placements[0], locate: locate() },
  }));
  const isAligned = alignmentTest(
    ["src", ...tensors.slice(Number(isTiled))].map((array) => [array, TENSOR_ALIGNMENT]),
  );
  return { kernel, values: WARP * values, step: 1, isAligned, takesSkewed: true };
}
