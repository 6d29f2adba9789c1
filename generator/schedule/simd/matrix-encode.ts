/** The SIMD schedule for quantising matrices. It serves the shapes that leave no group, and no step, cut short. */
import { leastCommonMultiple, type Linear } from "../../ir/linear.ts";
import { BlockKernel, type Dialect } from "../../kernels/frame.ts";
import { varianceWithin, type Variance } from "../../kernels/runs.ts";
import { encodeTile, tileBounds, tileCount, varianceInTile } from "../../kernels/tiles.ts";
import { SimdFrame } from "../../machines/frame.ts";
import type { InstructionSet } from "../../machines/instruction-set.ts";
import { storedTerms, type MatrixFormula } from "../../model/formula/formula.ts";
import { mentions } from "../../model/formula/term.ts";
import { Batch, batchSize, type SimdKernel } from "./batch.ts";
import { encodingOf, type Encoding } from "./encode.ts";
import { Encoder, gatheredTerms } from "./encoder.ts";
import { searchInTurns, searchRuns } from "./search.ts";

/** A longer group is searched whole before any of it is encoded. */
const LONGEST_RUN = 1024;
/** Enough values that fetching them costs little more than their bytes. */
const BATCH = 1024;

interface Walk {
  readonly batch: Batch;
  readonly encoder: Encoder;
  /** What the length of a line must be a multiple of. */
  readonly unit: number;
  /** Makes the batch's values ready to be loaded. */
  fetch(): void;
}

/** Groups that are runs of a row, or of the whole matrix, go through the stages many at a time. */
function inRuns({ batch, encoder, unit, fetch }: Walk): void {
  const { kernel } = batch;
  const { rows, cols } = kernel.shape!;
  const line = (outer: Linear, start: Linear, length: Linear): void =>
    batch.through({ outer, inner: kernel.number(0) }, start, length.over(unit).times(unit), () => {
      fetch();
      searchRuns(batch, encoder.searches);
      encoder.share();
      encoder.storeCodes();
    });
  if (kernel.formula.isOneLine) line(kernel.number(0), kernel.number(0), lineOf(kernel));
  else kernel.loop("row", rows, (row) => line(row, row.times(cols), cols));
}

function inTiles({ batch, encoder, unit, fetch }: Walk): void {
  const { kernel } = batch;
  const { cols } = kernel.shape!;
  kernel.loop("tile", tileCount(kernel.formula as MatrixFormula, kernel.shape!), (tile) => {
    const { down, across } = tileBounds(kernel, tile);
    const width = across.length.over(unit).times(unit);
    const count = down.length
      .times(width)
      .within(0, (kernel.formula as MatrixFormula).extent.values);
    /** `use` is told how many of the tile's values come after the batch's first, with it. */
    const eachBatch = (use: (left: Linear) => void): void =>
      kernel.loop("row", down.length, (row) => {
        const outer = down.start.plus(row);
        batch.through(
          { outer, inner: across.start },
          outer.times(cols).plus(across.start),
          width,
          () => {
            fetch();
            use(count.minus(row.times(width)).minus(batch.first.inner.minus(across.start)));
          },
        );
      });
    searchInTurns(batch, encoder.searches, eachBatch);
    Object.assign(batch, {
      first: { outer: down.start, inner: across.start },
      count: kernel.number(batch.layout.run),
    });
    encoder.share();
    eachBatch(() => encoder.storeCodes());
  });
}

function lineOf({ formula, shape }: BlockKernel): Linear {
  const { rows, cols } = shape!;
  return formula.isOneLine
    ? rows.times(cols).within(1, (formula as MatrixFormula).extent.values)
    : cols;
}

/** How long a run is, or in a larger tile a batch, and what a group's values do not share. */
function groupingOf(kernel: BlockKernel): { run: number; isRun: boolean; varies: Variance } {
  const { formula } = kernel;
  const { group } = formula.quantizer!;
  const length = "values" in group ? group.values : group.cols;
  const isRun = length <= LONGEST_RUN && ("values" in group || group.rows === 1);
  return isRun
    ? { run: length, isRun, varies: varianceWithin(formula, length) }
    : {
        run: Number.isFinite(length) ? Math.min(length & -length, BATCH) : BATCH,
        isRun,
        varies: varianceInTile(kernel),
      };
}

function servesTiles(
  { quantizer }: MatrixFormula,
  { lanes, stores, period, run }: Encoding,
  parts: number,
): boolean {
  const hasScalars = gatheredTerms(lanes, stores).length > 0;
  return "rows" in quantizer!.group && !hasScalars && run % (period.length * parts) === 0;
}

/**
 * Takes what the serial kernel does, and includes that for other shapes. But where the dialect has
 * its values in a view, it takes them in memory, and their `format` last. It then returns 0 for
 * other shapes, and leaves them to its caller.
 */
export function matrixEncoder(
  given: MatrixFormula,
  dialect: Dialect,
  machine: InstructionSet,
): SimdKernel | undefined {
  const { group, padTo = 1 } = given.quantizer!;
  const isOneLine = "values" in group && !mentions(storedTerms(given), "r", "c");
  const formula = isOneLine ? { ...given, isOneLine } : given;
  const kernel = new BlockKernel(formula, "quantize", { ...dialect, values: "memory" });
  const format = dialect.values === "view" && kernel.parameter("format");
  const frame = new SimdFrame(machine);
  const { run, isRun, varies } = groupingOf(kernel);
  const encoding = encodingOf(formula, frame, run, varies);
  if (!encoding || !(isRun || servesTiles(formula, encoding, frame.parts))) return undefined;
  const step = encoding.period.length * frame.parts;
  const unit = isRun ? leastCommonMultiple(step, run) : step;
  if (lineOf(kernel).hi < unit) return undefined;

  const size = isRun
    ? Math.max(batchSize(frame, "quantize", run, unit), BATCH - (BATCH % unit))
    : run;
  const batch = new Batch(kernel, frame, { ...encoding, size });
  const fits = lineOf(kernel).modulo(leastCommonMultiple(unit, padTo)).equals(0);
  kernel.when(fits, () => {
    const floats = format && (batch.floats = kernel.array("floats", size));
    const fetch = (): void => {
      if (floats)
        kernel.run("widen_values", [], floats, kernel.values, format, batch.start, batch.count);
    };
    (isRun ? inRuns : inTiles)({
      batch,
      encoder: new Encoder(batch, encoding.stores, varies),
      unit,
      fetch,
    });
  });
  if (format) kernel.return(fits.asBit());
  else
    kernel.when(fits.not(), () =>
      kernel.loop("tile", tileCount(formula, kernel.shape!), (tile) => encodeTile(kernel, tile)),
    );
  return { function: kernel.finish(), frame, step, records: 1 };
}
