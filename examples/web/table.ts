/** The table of tensors. Its rows and buttons last as long as a model, so they keep their focus. */
import { shapeText } from "../common/text.ts";
import { misfitOf, type Report } from "./analysis.ts";
import { element, setChildren } from "./dom.ts";
import type { Format } from "./formats/format.ts";
import { resultsOf, worstOf } from "./totals.ts";
import { NOTHING_FINITE, qualityText } from "./wording.ts";

/** A tensor without a key comes last in both directions. */
type KeyOf = (report: Report) => string | number | undefined;

interface Row {
  readonly report: Report;
  readonly element: HTMLElement;
  readonly button: HTMLElement;
  readonly facts: readonly HTMLElement[];
}

const FACTS: Readonly<Record<string, KeyOf>> = {
  Tensor: ({ weight }) => weight.name,
  Shape: ({ weight }) => weight.count,
  "Stored as": ({ weight }) => weight.dtype,
};

/** Layer 2 comes before layer 10. */
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** The precision of f16. */
const FULL_BAR_DECIBELS = 74;

export class TensorTable {
  readonly #rows: readonly Row[];
  readonly #head = element("tr", {});
  readonly #body = element("tbody", {});
  readonly #headings = new Map<string, HTMLElement>();
  #formats: readonly Format[] = [];
  #sorting: { title: string; direction: "ascending" | "descending" } | undefined;

  constructor(table: HTMLElement, reports: readonly Report[], onPick: (report: Report) => void) {
    this.#rows = reports.map((report) => {
      const { name, shape, dtype } = report.weight;
      const button = element("button", {}, name || "(no name)");
      const facts = [
        element("th", { scope: "row" }, button),
        element("td", {}, shapeText(shape)),
        element("td", {}, dtype),
      ];
      const row = element("tr", { onclick: () => onPick(report) }, ...facts);
      return { report, element: row, button, facts };
    });
    table.replaceChildren(element("thead", {}, this.#head), this.#body);
  }

  show(formats: readonly Format[]): void {
    this.#formats = formats;
    const reports = this.#rows.map(({ report }) => report);
    const worst = formats.map((format) => {
      const results = resultsOf(reports, format);
      return results.length > 1 ? worstOf(results)?.report : undefined;
    });
    for (const { report, element: row, facts } of this.#rows) {
      while (row.children.length > facts.length + formats.length) row.lastElementChild!.remove();
      formats.forEach((format, at) => {
        const cell = figureCell(report, format, report === worst[at]);
        const shown = row.children[facts.length + at];
        // Laying out a cell costs far more than making one.
        if (!shown) row.append(cell);
        else if (!shown.isEqualNode(cell)) shown.replaceWith(cell);
      });
    }
    this.#sort();
  }

  markPicked(picked: Report | undefined): void {
    for (const { report, element: row, button } of this.#rows) {
      row.classList.toggle("picked", report === picked);
      button.ariaCurrent = report === picked ? "true" : null;
    }
  }

  focusOn(picked: Report): void {
    this.#rows.find(({ report }) => report === picked)!.button.focus();
  }

  #sort(): void {
    const columns = new Map(Object.entries(FACTS));
    for (const format of this.#formats)
      columns.set(format.name, (report) => decibelsIn(report, format));
    const keyOf = this.#sorting && columns.get(this.#sorting.title);
    if (!keyOf) this.#sorting = undefined;
    setChildren(
      this.#head,
      [...columns.keys()].map((title) => this.#heading(title)),
    );

    const sign = this.#sorting?.direction === "descending" ? -1 : 1;
    const keyed = this.#rows.map((row) => ({ row, key: keyOf?.(row.report) }));
    keyed.sort(({ key: a }, { key: b }) =>
      a === undefined || b === undefined
        ? Number(a === undefined) - Number(b === undefined)
        : sign * compare(a, b),
    );
    setChildren(
      this.#body,
      keyed.map(({ row }) => row.element),
    );
  }

  #heading(title: string): HTMLElement {
    if (!this.#headings.has(title)) {
      const button = element("button", { onclick: () => this.#cycleSorting(title) }, title);
      this.#headings.set(title, element("th", { scope: "col" }, button));
    }
    const heading = this.#headings.get(title)!;
    heading.ariaSort = this.#sorting?.title === title ? this.#sorting.direction : null;
    return heading;
  }

  /** Up, down, and back to the order of the file. */
  #cycleSorting(title: string): void {
    if (this.#sorting?.title !== title) this.#sorting = { title, direction: "ascending" };
    else if (this.#sorting.direction === "ascending") this.#sorting.direction = "descending";
    else this.#sorting = undefined;
    this.#sort();
    this.#body.closest(".sheet")!.scrollTop = 0;
  }
}

function compare(a: string | number, b: string | number): number {
  if (typeof a === "string" || typeof b === "string") return NATURAL_ORDER.compare(`${a}`, `${b}`);
  return a === b ? 0 : Math.sign(a - b);
}

function decibelsIn({ survey, outcomes }: Report, format: Format): number | undefined {
  return survey?.finite === 0 ? undefined : outcomes.get(format)?.decibels;
}

function figureCell(report: Report, format: Format, isWorst: boolean): HTMLElement {
  const cell = element("td", { className: "figure" });
  // A narrow screen has no columns, and labels each figure instead.
  cell.dataset["format"] = format.name;
  const decibels = decibelsIn(report, format);
  if (decibels === undefined) {
    const misfit = misfitOf(report, format);
    const text = misfit ? "does not fit" : report.outcomes.has(format) ? NOTHING_FINITE : "…";
    cell.append(element("span", { className: "absent", title: misfit ?? "" }, text));
    return cell;
  }
  cell.classList.add("measured");
  cell.style.setProperty("--fill", `${Math.min(Math.max(decibels / FULL_BAR_DECIBELS, 0), 1)}`);
  cell.append(element("span", {}, qualityText(decibels)));
  if (isWorst) cell.append(" ", element("mark", {}, "worst"));
  return cell;
}
