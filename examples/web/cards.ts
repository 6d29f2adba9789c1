/** One card for each format, about one tensor or all of them. */
import { errorText, sizeText } from "../common/text.ts";
import { misfitOf, type Report } from "./analysis.ts";
import { drawHistogram, peakOf, type Axis } from "./chart.ts";
import { element } from "./dom.ts";
import type { Format } from "./formats/format.ts";
import { merged } from "./histogram.ts";
import { decibelsOf, resultsOf, sizesOf, sum, worstOf, type Result } from "./totals.ts";
import { countText, NOTHING_FINITE, percentText, qualityText } from "./wording.ts";

export interface Subject {
  readonly reports: readonly Report[];
  readonly axis: Axis;
  /** Whether results or checks are still to come. */
  readonly isBusy: boolean;
}

export function cards(formats: readonly Format[], subject: Subject): HTMLElement[] {
  const { reports, axis, isBusy } = subject;
  const columns = formats.map((format) => {
    const results = resultsOf(reports, format);
    const before = merged(results.map(({ survey }) => survey.histogram));
    const after = merged(results.map(({ outcome }) => outcome.histogram));
    return { format, results, before, after };
  });
  const peak = peakOf(
    axis,
    columns.flatMap(({ before, after }) => [before, after]),
  );

  return columns.map(({ format, results, before, after }) => {
    const { name, bits } = format;
    const heading = element(
      "h3",
      {},
      name,
      element("small", {}, `${Number(bits.toFixed(2))} bits`),
    );
    const card = element("article", { ariaLabel: name }, heading);
    const notes = [misfitNote(reports, format), overflowNote(reports, results)]
      .filter(Boolean)
      .map((text) => element("p", { className: "caution" }, text));
    if (results.length > 0) {
      const drawing = drawHistogram(axis, peak, before, after);
      card.append(figures(reports, format, results), drawing, ...notes, verdict(results, isBusy));
    } else if (reports.every((report) => misfitOf(report, format))) card.append(...notes);
    else card.append(element("p", { className: "verdict" }, "Converting…"));
    return card;
  });
}

function figures(
  reports: readonly Report[],
  format: Format,
  results: readonly Result[],
): HTMLElement {
  const { before, after } = sizesOf(reports, format);
  const finite = sum(results, ({ survey }) => survey.finite);
  const { error, overflowed } = results[0]!.outcome;
  // The largest error of several tensors would only point to the one of the largest values.
  const extreme =
    reports.length > 1
      ? { "Worst tensor": qualityText(worstOf(results)?.outcome.decibels ?? Infinity) }
      : { "Largest error": overflowed > 0 ? "infinite" : errorText(error.largest) };
  const damage = {
    "Signal to noise": qualityText(decibelsOf(results)),
    ...extreme,
    "Lost to zero": percentText(sum(results, ({ outcome }) => outcome.lostToZero) / finite),
  };
  const rows = Object.entries({
    Size: `${sizeText(after)} (${percentText(after / before)})`,
    ...(finite > 0 ? damage : { Errors: NOTHING_FINITE }),
  });
  return element(
    "dl",
    {},
    ...rows.map(([term, value]) =>
      element("div", {}, element("dt", {}, term), element("dd", {}, value)),
    ),
  );
}

function misfitNote(reports: readonly Report[], format: Format): string {
  const misfits = reports.flatMap((report) => misfitOf(report, format) ?? []);
  if (misfits.length === 0) return "";
  if (reports.length === 1) return `This shape does not fit: ${misfits[0]}.`;
  if (misfits.length === reports.length)
    return `No tensor's shape fits. In the first, ${misfits[0]}.`;
  const fitting = reports.length - misfits.length;
  return `Fits the shape of ${fitting} of ${reports.length} tensors. The rest stay as stored, and count only in the size.`;
}

function overflowNote(reports: readonly Report[], results: readonly Result[]): string {
  const overflowing = results.filter(({ outcome }) => outcome.overflowed > 0);
  if (overflowing.length === 0) return "";
  const values = countText(
    sum(overflowing, ({ outcome }) => outcome.overflowed),
    "value",
  );
  if (reports.length === 1) return `Overflow turns ${values} into infinity or NaN.`;
  return `Overflows in ${countText(overflowing.length, "tensor")}, which the signal to noise leaves out.`;
}

function verdict(results: readonly Result[], isBusy: boolean): HTMLElement {
  const say = (text: string, tone = ""): HTMLElement =>
    element("p", { className: `verdict ${tone}` }, text);
  const checks = results.map(({ outcome }) => outcome.gpu);
  const failure = checks.find((check) => check instanceof Error);
  if (checks.includes("differs")) return say("The GPU and the CPU differ", "bad");
  if (failure) return say(`Not checked on the GPU: ${failure.message}`);
  if (checks.every(Boolean)) return say("Same bits on the GPU and the CPU", "good");
  return say(isBusy ? "Converted on the CPU so far" : "Converted on the CPU only");
}
