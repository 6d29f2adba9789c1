/** Draws times as bars of speed, in panels side by side. */
import type { Times } from "./contest.ts";
import { rounded } from "./report.ts";

const LABEL_WIDTH = 170;
const BAR_WIDTH = 190;
const PANEL_WIDTH = LABEL_WIDTH + BAR_WIDTH + 60;
const ROW_HEIGHT = 20;
const TOP = 64;

function text(x: number, y: number, content: string, attributes = ""): string {
  const escaped = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}"${attributes}>${escaped}</text>`;
}

function panel(title: string, times: Times, left: number): string[] {
  const rows = [...times].sort(([, a], [, b]) => a - b);
  const bars = rows.flatMap(([name, time], row) => {
    const [x, y] = [left + LABEL_WIDTH, TOP + row * ROW_HEIGHT];
    const width = Math.max(Math.round((BAR_WIDTH * rows[0]![1]) / time), 1);
    const colour = name.startsWith("**") ? "#0b62c4" : "#a3abb5";
    return [
      text(x - 8, y + 11, name.replaceAll("**", ""), ' text-anchor="end"'),
      `<rect x="${x}" y="${y}" width="${width}" height="14" fill="${colour}"/>`,
      text(x + width + 6, y + 11, rounded(1 / time)),
    ];
  });
  return [text(left + LABEL_WIDTH, TOP - 10, title, ' font-weight="bold"'), ...bars];
}

/** Names in Markdown's bold are ours, and get the strong colour. */
export function chart(title: string, panels: ReadonlyMap<string, Times>): string {
  const width = panels.size * PANEL_WIDTH;
  const height = TOP + ROW_HEIGHT * Math.max(...[...panels.values()].map(({ size }) => size)) + 12;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-family="sans-serif" font-size="12" fill="#1f2328">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(16, 24, title, ' font-size="14"'),
    ...[...panels].flatMap(([name, times], at) => panel(name, times, at * PANEL_WIDTH)),
    "</svg>\n",
  ].join("\n");
}
