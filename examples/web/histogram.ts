/** Counts magnitudes on a logarithmic axis, which is how floats are spaced, and draws them. */

const BINS_PER_OCTAVE = 4;
const LOWEST_EXPONENT = -149;
const BIN_COUNT = (128 - LOWEST_EXPONENT) * BINS_PER_OCTAVE;

export class Histogram {
  /** Sparse, since a file may have thousands of tensors. */
  readonly bins = new Map<number, number>();
  zeros = 0;

  add(values: Float32Array): void {
    const counts = new Uint32Array(BIN_COUNT);
    for (let i = 0; i < values.length; i++) {
      const magnitude = Math.abs(values[i]!);
      if (magnitude === 0) this.zeros++;
      else if (magnitude < Infinity) {
        counts[Math.floor((Math.log2(magnitude) - LOWEST_EXPONENT) * BINS_PER_OCTAVE)]!++;
      }
    }
    counts.forEach((count, bin) => this.#count(bin, count));
  }

  merge(other: Histogram): this {
    other.bins.forEach((count, bin) => this.#count(bin, count));
    this.zeros += other.zeros;
    return this;
  }

  #count(bin: number, count: number): void {
    if (count > 0) this.bins.set(bin, (this.bins.get(bin) ?? 0) + count);
  }
}

const [WIDTH, HEIGHT, ZERO_WIDTH, PLOT_START] = [240, 110, 12, 26];
const OCTAVES_SHOWN = 20;

function shape(tag: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag) as SVGElement;
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.textContent = text;
  return element;
}

/**
 * Drawings of one original share their axes. Heights go by square roots, so that tails show. Zeros
 * would dwarf every bin, so their bar is instead full when all values are zero.
 */
export function drawHistogram(original: Histogram, converted: Histogram, peak: number): SVGElement {
  const end = Math.max(...original.bins.keys(), 0) + 3;
  const start = end - OCTAVES_SHOWN * BINS_PER_OCTAVE;
  const step = (WIDTH - PLOT_START) / (end - start);
  const xOf = (bin: number): number => PLOT_START + (bin - start) * step;
  const total = [...original.bins.values()].reduce((sum, count) => sum + count, original.zeros);
  const bar = (x: number, width: number, share: number): string =>
    `M${x} ${HEIGHT}v${-(HEIGHT - 4) * Math.sqrt(Math.min(share, 1) || 0)}h${width}V${HEIGHT}z`;
  const bars = ({ bins, zeros }: Histogram, gap: number): string =>
    [...bins]
      .filter(([bin]) => bin >= start && bin < end)
      .map(([bin, count]) => bar(xOf(bin) + gap / 2, step - gap, count / peak))
      .join("") + bar(2 + gap, ZERO_WIDTH - 2 * gap, zeros / total);

  const label = (x: number, text: string): SVGElement => shape("text", { x, y: HEIGHT + 14 }, text);
  const labels = [label(2 + ZERO_WIDTH / 2, "0")];
  for (let power = -44; power <= 38 && original.bins.size > 0; power += 2) {
    const x = xOf((power * Math.log2(10) - LOWEST_EXPONENT) * BINS_PER_OCTAVE);
    const text = Math.abs(power) > 2 ? `1e${power}` : String(10 ** power);
    if (x > PLOT_START + 8 && x < WIDTH - 10) labels.push(label(x, text));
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

export function peakOf(histograms: readonly Histogram[]): number {
  return Math.max(1, ...histograms.flatMap(({ bins }) => [...bins.values()]));
}
