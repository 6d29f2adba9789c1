/**
 * Any function of a byte as sums of 16-entry lookups, which is what a SIMD unit can index.
 *
 * Lay one byte of the results out in rows by the input's high nibble. Where a format's values are
 * evenly coded, each row is the same row plus a constant: two lookups. Subnormals and infinities
 * break the pattern in a few rows, and each of those gets a lookup of corrections.
 */
import { constant, make, named, shift, type Vector } from "../../ir/simd/vector.ts";

const NIBBLES = [...Array(16).keys()];

/** An entry is absent where any result will do. */
type Row = readonly (number | undefined)[];

interface Fit {
  readonly byColumn: readonly number[];
  readonly byRow: readonly number[];
  readonly corrections: readonly (readonly number[])[];
}

function commonest(values: Row): number {
  const known = values.filter((value) => value !== undefined);
  const count = (value: number): number => known.filter((other) => other === value).length;
  return known.reduce((best, value) => (count(value) > count(best) ? value : best), known[0] ?? 0);
}

function fitTo(pattern: Row, rows: readonly Row[]): Fit {
  const base = pattern[0] ?? 0;
  const byColumn = pattern.map((entry) => ((entry ?? base) - base) & 0xff);
  const offsets = rows.map((row) =>
    row.map((entry, at) => (entry === undefined ? undefined : (entry - byColumn[at]!) & 0xff)),
  );
  const byRow = offsets.map(commonest);
  const corrections = offsets.map((row, at) =>
    row.map((offset) => ((offset ?? byRow[at]!) - byRow[at]!) & 0xff),
  );
  if (byRow.some((offset) => offset !== byRow[0])) return { byColumn, byRow, corrections };
  const folded = byColumn.map((entry) => (entry + byRow[0]!) & 0xff);
  return { byColumn: folded, byRow: [0], corrections };
}

function bestFit(rows: readonly Row[]): Fit {
  const flaws = (fit: Fit): number => fit.corrections.filter((row) => row.some(Boolean)).length;
  return rows.map((row) => fitTo(row, rows)).reduce((a, b) => (flaws(b) < flaws(a) ? b : a));
}

/** The vectors that index the tables, each made once. */
export class Swizzler {
  private readonly code: Vector;
  private readonly codeBits: number;
  private readonly made = new Map<string, Vector>();

  /** `code` has lanes of 8 bits, and nothing above its low `codeBits`. */
  constructor(code: Vector, codeBits: number) {
    this.code = code;
    this.codeBits = codeBits;
  }

  /** Gives each code its entry of `bytes`. */
  tabulate(bytes: Row): Vector {
    return this.once(bytes.join(), () => {
      const rowCount = Math.ceil(bytes.length / 16);
      const rows = NIBBLES.slice(0, rowCount).map((row) =>
        NIBBLES.map((at) => bytes[row * 16 + at]),
      );
      const { byColumn, byRow, corrections } = bestFit(rows);
      const terms = [
        ...(byColumn.some(Boolean) ? [lookup(byColumn, this.column(), 15)] : []),
        ...(byRow.some(Boolean) ? [lookup(byRow, this.row(), 15)] : []),
        ...this.corrected(corrections),
      ];
      return terms.length > 0 ? terms.reduce((a, b) => make("add", a, b)) : constant(8, 0);
    });
  }

  /** Rows that differ only in the code's top bit, which is most often a sign, share a lookup. */
  private corrected(corrections: Fit["corrections"]): Vector[] {
    const half = corrections.length / 2;
    return corrections.flatMap((table, row) => {
      const isShared = half >= 1 && table.join() === corrections[row ^ half]!.join();
      if (!table.some(Boolean) || (isShared && row >= half)) return [];
      const index = this.once(`${isShared ? "magnitude" : "code"} ${row}`, () => {
        const code = isShared ? this.magnitude() : this.code;
        return row === 0 ? code : named(`inRow${row}`, make("xor", code, row << 4));
      });
      return [lookup(table, index, 0xff)];
    });
  }

  private column(): Vector {
    if (this.codeBits <= 4) return this.code;
    return this.once("column", () => named("column", make("and", this.code, 0xf)));
  }

  private row(): Vector {
    return this.once("row", () => named("row", make("and", shift("shr", this.code, 4), 0xf)));
  }

  private magnitude(): Vector {
    const mask = 2 ** (this.codeBits - 1) - 1;
    return this.once("magnitude", () => named("belowTop", make("and", this.code, mask)));
  }

  private once(key: string, build: () => Vector): Vector {
    if (!this.made.has(key)) this.made.set(key, build());
    return this.made.get(key)!;
  }
}

function lookup(entries: readonly number[], index: Vector, largestIndex: number): Vector {
  const table = NIBBLES.map((at) => entries[at] ?? 0);
  return { op: "lookup", bits: 8, args: [index], table, value: largestIndex };
}
