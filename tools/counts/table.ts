/** The table of counts as text, and the differences between two. */

export const COLUMNS = [
  "bytes",
  "wgsl",
  "wasm",
  "avx2",
  "avx2/32",
  "sse/32",
  "neon/32",
  "sm_80",
  "sm_90",
  "sm_100a",
] as const;
export type Column = (typeof COLUMNS)[number];

export type Count = readonly [subject: string, column: Column, count: number];

export interface Table {
  /** The compilers that gave the counts. */
  readonly toolchain: string;
  readonly counts: readonly Count[];
}

const keyOf = ([subject, column]: Count): string => `${subject} ${column}`;

export function printTable({ toolchain, counts }: Table): string {
  const byKey = new Map(counts.map((each) => [keyOf(each), each[2]]));
  const subjects = [...new Set(counts.map(([subject]) => subject))].sort();
  const width = Math.max(...subjects.map(({ length }) => length));
  const line = (first: string, cells: readonly (string | number)[]): string =>
    `${first.padEnd(width)}${cells.map((cell) => String(cell).padStart(9)).join("")}\n`;
  const rows = subjects.map((subject) =>
    line(
      subject,
      COLUMNS.map((column) => byKey.get(`${subject} ${column}`) ?? "-"),
    ),
  );
  return [`# ${toolchain}\n`, line("subject", COLUMNS), ...rows].join("");
}

export function parseTable(text: string): Table {
  const [first = "", heading = "", ...rows] = text.trim().split(/\r?\n/);
  const [, ...columns] = heading.split(/ +/) as Column[];
  const counts = rows.flatMap((row) => {
    const [subject, ...cells] = row.split(/ +/);
    return cells.flatMap((cell, at): Count[] =>
      cell === "-" ? [] : [[subject!, columns[at]!, Number(cell)]],
    );
  });
  return { toolchain: first.slice("# ".length), counts };
}

/** A count that has fallen differs too: left as it is, the table would let it grow back. */
export function differences(recorded: Table, measured: Table): string[] {
  const [before, now] = [recorded, measured].map(
    ({ counts }) => new Map(counts.map((each) => [keyOf(each), each[2]])),
  );
  return [...new Set([...before!.keys(), ...now!.keys()])].sort().flatMap((key) => {
    const [old, current] = [before!.get(key), now!.get(key)];
    if (old === current) return [];
    if (old === undefined || current === undefined)
      return [`${old === undefined ? "new " : "gone"} ${key}: ${old ?? current}`];
    return [`${current > old ? "GREW" : "fell"} ${key}: ${old} to ${current}`];
  });
}
