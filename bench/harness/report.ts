/** Lays figures out, and puts them into the docs. */
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import type { Entry, Results } from "./contest.ts";
import type { Figure } from "./suite.ts";

const PAGE = new URL("../../docs/speed.md", import.meta.url);

/** Two significant digits, and every digit before the point. */
export function rounded(value: number | undefined): string {
  if (value === undefined) return "";
  return value >= 9.95 ? value.toFixed(0) : value.toPrecision(2);
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = header.map((_, at) => Math.max(...[header, ...rows].map((r) => r[at]!.length), 3));
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, at) => cell.padEnd(widths[at]!)).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}

/** A row for each task, and a column for each of the contestants that has a time. */
export function timesTable(results: Results, contestants: readonly string[]): string {
  const timed = contestants.filter((name) => [...results.values()].some((each) => each.has(name)));
  const rows = Array.from(results, ([task, times]) => [
    task,
    ...timed.map((name) => rounded(times.get(name))),
  ]);
  return table(
    ["ns a value", ...timed.map((name) => plainName(name).replace(/^(C\+\+|TypeScript), /, ""))],
    rows,
  );
}

/** The page's table: some tasks, in each of our builds, beside a copy and any other peers. */
export function pageTable(results: Results, shown: RegExp, ...peers: string[]): string {
  const ours = [
    "TypeScript",
    "TypeScript, resident",
    "Plain JS",
    "C++",
    "C++, SSE",
    "C++, portable",
  ];
  const columns = [...ours.map((name) => `**${name}**`), "memcpy", ...peers];
  return timesTable(new Map([...results].filter(([task]) => shown.test(task))), columns);
}

export function contestantsTable(entries: readonly Entry[]): string {
  const rows = entries.map(({ name, about, command }) => [
    name,
    command ? about : `**missing:** ${about}`,
  ]);
  return table(["Contestant", "Version and method"], rows);
}

/** Our contestants' names are in Markdown's bold. */
export function plainName(contestant: string): string {
  return contestant.replaceAll("**", "");
}

export function describeMachine(): string {
  const processor = `${cpus()[0]?.model.trim()} (${cpus().length} cores)`;
  return `Measured on ${processor}, ${process.platform} ${process.arch}, Node ${process.versions.node}.`;
}

/** A figure replaces what lies between `<!-- bench:NAME -->` and the next `<!-- /bench -->`. */
export async function writeFigures(figures: readonly Figure[]): Promise<void> {
  let page = readFileSync(PAGE, "utf8");
  for (const { name, text } of figures) {
    if (name === undefined) continue;
    if (name.endsWith(".svg")) {
      writeFileSync(new URL(name, PAGE), text);
      continue;
    }
    const opening = `<!-- bench:${name} -->`;
    const start = page.indexOf(opening);
    const end = page.indexOf("<!-- /bench -->", start);
    if (start < 0 || end < 0) throw new Error(`docs/speed.md has no block for ${opening}`);
    page = `${page.slice(0, start)}${opening}\n\n${text}\n\n${page.slice(end)}`;
  }
  const filepath = fileURLToPath(PAGE);
  writeFileSync(PAGE, await format(page, { ...(await resolveConfig(filepath)), filepath }));
}
