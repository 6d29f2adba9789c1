/** Draws histograms, before and after a conversion. */
import { BINS_PER_OCTAVE, merged, positionOf, type Histogram } from "./histogram.ts";

/** The bins that are drawn. */
export interface Axis {
  readonly start: number;
  readonly end: number;
}

const [WIDTH, HEIGHT, ZERO_WIDTH, PLOT_START] = [240, 96, 12, 26];
const OCTAVES_SHOWN = 20;
const OCTAVES_ABOVE_MEDIAN = 13;

/** It follows the median tensor, so that one of extreme values cannot push the rest out of view. */
export function axisFor(tensors: readonly Histogram[]): Axis {
  const medians = tensors.flatMap((each) => each.medianBin() ?? []).sort((a, b) => a - b);
  const one = positionOf(1);
  const middle = (medians.length - 1) / 2;
  const [lower = one, upper = one] = [medians[Math.floor(middle)], medians[Math.ceil(middle)]];
  const median = Math.abs(lower - one) <= Math.abs(upper - one) ? lower : upper;
  const limit = median + OCTAVES_ABOVE_MEDIAN * BINS_PER_OCTAVE;
  const end =
    Math.max(median, ...[...merged(tensors).bins.keys()].filter((bin) => bin <= limit)) + 3;
  return { start: end - OCTAVES_SHOWN * BINS_PER_OCTAVE, end };
}

function binsOn({ start, end }: Axis, { bins }: Histogram): [number, number][] {
  return [...bins].filter(([bin]) => bin >= start && bin < end);
}

export function peakOf(axis: Axis, histograms: readonly Histogram[]): number {
  const counts = histograms.flatMap((each) => binsOn(axis, each).map(([, count]) => count));
  return Math.max(1, ...counts);
}

function shape(tag: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag) as SVGElement;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.textContent = text;
  return element;
}

/**
 * Heights go by square roots, so that tails show. Zeros would dwarf every bin, so their bar is
 * instead full when all values are zero.
 */
export function drawHistogram(
  axis: Axis,
  peak: number,
  original: Histogram,
  converted: Histogram,
): SVGElement {
  const step = (WIDTH - PLOT_START) / (axis.end - axis.start);
  const xOf = (bin: number): number => PLOT_START + (bin - axis.start) * step;
  const total = original.countWithin() + original.zeros;
  const bar = (x: number, width: number, share: number): string =>
    `M${x} ${HEIGHT}v${-(HEIGHT - 4) * Math.sqrt(Math.min(share, 1) || 0)}h${width}V${HEIGHT}z`;
  const bars = (histogram: Histogram, gap: number): string =>
    binsOn(axis, histogram)
      .map(([bin, count]) => bar(xOf(bin) + gap / 2, step - gap, count / peak))
      .join("") + bar(2 + gap, ZERO_WIDTH - 2 * gap, histogram.zeros / total);

  const label = (x: number, text: string): SVGElement => shape("text", { x, y: HEIGHT + 15 }, text);
  const labels = [label(2 + ZERO_WIDTH / 2, "0")];
  for (let power = -44; power <= 38 && original.bins.size > 0; power += 2) {
    const x = xOf(positionOf(10 ** power));
    const text = Math.abs(power) > 2 ? `1e${power}` : String(10 ** power);
    if (x > PLOT_START + 8 && x < WIDTH - 4 * text.length) labels.push(label(x, text));
  }

  const drawing = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT + 18}`,
    role: "img",
    "aria-label": "Histogram of magnitudes before and after conversion",
  });
  drawing.append(
    shape("path", { class: "original", d: bars(original, 0) }),
    shape("path", { class: "converted", d: bars(converted, step / 2.5) }),
    shape("path", {
      class: "axis",
      d: `M0 ${HEIGHT}H${ZERO_WIDTH + 4}M${PLOT_START} ${HEIGHT}H${WIDTH}`,
    }),
    ...labels,
  );
  return drawing;
}
