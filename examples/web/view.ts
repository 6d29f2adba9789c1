/** Builds the results. Strings only ever become text nodes, so a tensor's name cannot be markup. */
import { decibelText, errorText, shapeText, sizeText } from "../common/text.ts";
import { Outcome, type Report } from "./analysis.ts";
import type { Format } from "./formats.ts";
import { drawHistogram, Histogram, peakOf } from "./histogram.ts";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function sum(reports: readonly Report[], key: "count" | "byteLength"): number {
  return reports.reduce((total, { tensor }) => total + tensor[key], 0);
}

function percentText(share: number): string {
  return `${Number((100 * share).toFixed(1))}%`;
}

function verdict({ checked, differs }: Outcome): HTMLElement {
  if (checked === 0) return element("p", { className: "verdict" }, "Converted on the CPU only");
  return differs
    ? element("p", { className: "verdict bad" }, "The GPU and the CPU differ")
    : element("p", { className: "verdict good" }, "Same bits on the GPU and the CPU");
}

export function summaryOf(reports: readonly Report[]): string {
  const notFinite = reports.reduce((n, { outcomes }) => n + (outcomes[0]?.error.notFinite ?? 0), 0);
  return [
    `${sum(reports, "count").toLocaleString("en")} values`,
    sizeText(sum(reports, "byteLength")),
    ...(notFinite > 0 ? [`${notFinite} not finite, and left out of the errors`] : []),
  ].join(" · ");
}

export function cards(formats: readonly Format[], reports: readonly Report[]): HTMLElement[] {
  const original = reports.reduce((all, report) => all.merge(report.original), new Histogram());
  const totals = formats.map((_, at) =>
    reports.reduce((all, { outcomes }) => all.merge(outcomes[at]!), new Outcome()),
  );
  const peak = peakOf([original, ...totals.map(({ histogram }) => histogram)]);
  return formats.map(({ name, bits }, at) => {
    const outcome = totals[at]!;
    const { bytes, error, histogram } = outcome;
    const figures = {
      Size: `${sizeText(bytes)} (${percentText(bytes / sum(reports, "byteLength"))})`,
      "Signal to noise": decibelText(error.decibels),
      "Largest error": errorText(error.largest),
      "Lost to zero": percentText((histogram.zeros - original.zeros) / sum(reports, "count")),
    };
    const rows = Object.entries(figures).flatMap(([term, value]) => [
      element("dt", {}, term),
      element("dd", {}, value),
    ]);
    return element(
      "article",
      { ariaLabel: name },
      element("h3", {}, name, element("small", {}, `${bits} bits`)),
      element("dl", {}, ...rows),
      drawHistogram(original, histogram, peak),
      verdict(outcome),
    );
  });
}

/** A bar that is full at the precision of f16. */
function decibelCell(decibels: number): HTMLElement {
  const cell = element("td", { className: "decibels" }, decibelText(decibels));
  cell.style.setProperty("--fill", percentText(Math.min(Math.max(decibels / 74, 0), 1) || 0));
  return cell;
}

export function tableParts(
  formats: readonly Format[],
  reports: readonly Report[],
  onPick: (report: Report, row: HTMLElement) => void,
): HTMLElement[] {
  const headings = ["Tensor", "Shape", "Type", ...formats.map(({ name }) => name)];
  const head = element("tr", {}, ...headings.map((text) => element("th", { scope: "col" }, text)));
  const body = element("tbody", {});
  for (const report of reports) {
    const { name, shape, dtype } = report.tensor;
    const row: HTMLElement = element(
      "tr",
      { onclick: () => onPick(report, row) },
      element("th", { scope: "row" }, element("button", {}, name)),
      element("td", {}, shapeText(shape)),
      element("td", {}, dtype),
      ...report.outcomes.map(({ error }) => decibelCell(error.decibels)),
    );
    body.append(row);
  }
  return [element("thead", {}, head), body];
}
