/** The groups that a matrix is quantised in: how many there are, and where their values lie. */
import { divideWords, type Linear } from "../ir/linear.ts";
import type { Natural } from "../ir/natural.ts";
import type { MatrixFormula } from "../model/formula/formula.ts";
import { writeBits } from "./bits.ts";
import { encodeGroup, type Member } from "./encode.ts";
import type { BlockKernel, Shape } from "./frame.ts";
import { varianceWith, type Variance } from "./runs.ts";

function divide(dividend: Linear, divisor: Linear): ReturnType<Linear["divide"]> {
  return divisor.value ? dividend.divide(divisor.value) : divideWords(dividend, divisor);
}

function partsOf(length: Linear, size: number): Linear {
  return size === Infinity ? length.times(0).plus(1) : length.minus(1).over(size).plus(1);
}

/** Where one part starts, and its length, which is less at the end. */
function partOf(length: Linear, size: number, index: Linear): { start: Linear; length: Linear } {
  if (size === Infinity) return { start: length.times(0), length };
  const start = index.times(size).within(0, length.hi - 1);
  return { start, length: length.minus(start).within(1, length.hi).clamped(1, size) };
}

/** The zeros that follow each row, or the whole matrix if its groups are runs. */
export function paddingOf({ quantizer, extent }: MatrixFormula, { rows, cols }: Shape): Linear {
  const { group, padTo = 1 } = quantizer!;
  const length = "values" in group ? rows.times(cols).within(1, extent.values) : cols;
  return length
    .minus(1)
    .modulo(padTo)
    .times(-1)
    .plus(padTo - 1);
}

/** The length that groups divide: of a row, or of the whole matrix. Hosts keep it within the limits. */
function filledLength(formula: MatrixFormula, shape: Shape): Linear {
  const { quantizer, extent } = formula;
  const { rows, cols } = shape;
  const padding = paddingOf(formula, shape);
  return "values" in quantizer!.group
    ? rows.times(cols).within(1, extent.values).plus(padding).within(1, extent.values)
    : cols.plus(padding).within(1, extent.side);
}

export function tileCount(formula: MatrixFormula, shape: Shape): Linear {
  const { group } = formula.quantizer!;
  const length = filledLength(formula, shape);
  if ("values" in group) return partsOf(length, group.values);
  return partsOf(shape.rows, group.rows)
    .times(partsOf(length, group.cols))
    .within(1, formula.extent.values);
}

/** The rows and the columns of a tile, where groups are not runs of the whole matrix. */
export function tileBounds(
  kernel: BlockKernel,
  tile: Linear,
): Record<"down" | "across", ReturnType<typeof partOf>> {
  const formula = kernel.formula as MatrixFormula;
  const group = formula.quantizer!.group as { rows: number; cols: number };
  const filled = filledLength(formula, kernel.shape!);
  const corner = divide(tile, partsOf(filled, group.cols));
  return {
    down: partOf(kernel.shape!.rows, group.rows, corner.quotient),
    across: partOf(filled, group.cols, corner.remainder),
  };
}

function tileAt(kernel: BlockKernel, tile: Linear): { count: Linear; member(at: Linear): Member } {
  const formula = kernel.formula as MatrixFormula;
  const { extent } = formula;
  const { rows, cols } = kernel.shape!;
  const { group, padTo } = formula.quantizer!;
  const all = rows.times(cols).within(1, extent.values);
  const filled = filledLength(formula, kernel.shape!);
  const load = (flat: Linear): Natural =>
    kernel.load(kernel.values, flat.within(0, extent.values - 1));
  const loadOrZero = (inner: Linear, flat: Linear): Natural => {
    const isValue = "values" in group ? flat.isUnder(all) : inner.isUnder(cols);
    return isValue.select(load(kernel.number(flat.word().min(all.minus(1).word()))), 0);
  };
  const memberAt = (position: Linear, outer: Linear, inner: Linear, flat: Linear): Member => ({
    place: { outer, inner, flat },
    position,
    distance: flat,
    bits: () => (padTo ? loadOrZero(inner, flat) : load(flat)).named("x"),
  });
  if ("values" in group || (group.rows === Infinity && group.cols === Infinity && !padTo)) {
    const { start, length } =
      "values" in group ? partOf(filled, group.values, tile) : partOf(all, Infinity, tile);
    return {
      count: length,
      member(at) {
        const flat = start.plus(at).within(0, extent.values - 1);
        const { quotient, remainder } = divide(flat, cols);
        return memberAt(at, quotient, remainder, flat);
      },
    };
  }
  const { down, across } = tileBounds(kernel, tile);
  return {
    count: down.length.times(across.length).within(1, extent.values),
    member(at) {
      const { quotient, remainder } =
        group.rows === 1 ? { quotient: at.times(0), remainder: at } : divide(at, across.length);
      const r = down.start.plus(quotient.within(0, down.length.hi - 1)).within(0, extent.side - 1);
      const c = across.start
        .plus(remainder.within(0, across.length.hi - 1))
        .within(0, extent.side - 1);
      return memberAt(
        at,
        r,
        c,
        r
          .times(cols)
          .plus(c)
          .within(0, extent.values - 1),
      );
    },
  };
}

export function varianceInTile(
  kernel: BlockKernel,
  tile = kernel.unknown(tileCount(kernel.formula as MatrixFormula, kernel.shape!).hi),
): Variance {
  const { quantizer, extent } = kernel.formula as MatrixFormula;
  const { group } = quantizer!;
  if ("rows" in group && group.rows > 1 && Math.max(group.rows, group.cols) <= extent.side) {
    // A position is divided by the tile's width, which hides that its row and column stay within the tile.
    const [down, across] = [kernel.unknown(group.rows), kernel.unknown(group.cols)];
    const from = (size: number): Linear =>
      kernel.unknown(Math.ceil(extent.side / size)).times(size);
    const place = { outer: from(group.rows).plus(down), inner: from(group.cols).plus(across) };
    return varianceWith(kernel.at(place), down.plus(across));
  }
  const { count, member } = tileAt(kernel, tile);
  const anyPosition = kernel.unknown(count.hi);
  return varianceWith(kernel.at(member(anyPosition).place), anyPosition);
}

/** The tensors must start as zeros. With a team, `thread` counts within it. */
export function encodeTile(
  kernel: BlockKernel,
  tile: Linear,
  team?: { thread: Linear; threads: number },
): void {
  const { count, member } = tileAt(kernel, tile);
  encodeGroup(kernel, {
    size: count.hi,
    count,
    loop: team ? { from: team.thread, step: team.threads } : {},
    threads: team?.threads ?? 1,
    varies: varianceInTile(kernel, tile),
    member,
    leading: (stores) => (team ? kernel.when(team.thread.equals(0), stores) : stores()),
    write({ place, code }, at) {
      writeBits(
        kernel,
        kernel.tensors.get(place.tensor)!,
        at.address(place),
        place.width,
        at.word(code),
        team !== undefined,
      );
    },
  });
}
