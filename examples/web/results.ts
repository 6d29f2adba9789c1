/** Shows a model's results, for all its tensors or for the one that is picked. */
import { shapeText, sizeText } from "../common/text.ts";
import { isMeasured, type Report } from "./analysis.ts";
import { cards } from "./cards.ts";
import { axisFor, type Axis } from "./chart.ts";
import { byId, element } from "./dom.ts";
import type { Format } from "./formats/format.ts";
import { merged } from "./histogram.ts";
import type { Survey } from "./measures.ts";
import type { Model } from "./model.ts";
import { TensorTable } from "./table.ts";
import { sum } from "./totals.ts";
import { countText, tallyText } from "./wording.ts";

/** A thin tail of values near zero is always off the axis, and not worth a word. */
const NOTABLE_SHARE = 0.01;

export class Results {
  readonly reports: readonly Report[];
  readonly #table: TensorTable;
  readonly #missingParts: number;
  #formats: readonly Format[] = [];
  #isBusy = true;
  #picked: Report | undefined;

  constructor({ weights, omitted, missingParts }: Model) {
    this.reports = weights.map((weight) => ({ weight, outcomes: new Map() }));
    this.#missingParts = missingParts;
    this.#table = new TensorTable(byId("tensors"), this.reports, (report) => {
      this.#pick(report === this.#picked ? undefined : report);
      // The figures are above the table, so the focus goes there with the view.
      if (this.#picked) focusAtTop(byId("everything"));
    });
    byId("everything").onclick = ({ detail: clicks }) => {
      const left = this.#picked!;
      this.#pick(undefined);
      // A keyboard would need a Tab for each row to get back to where it was.
      if (clicks === 0) this.#table.focusOn(left);
      else focusAtTop(byId("subject"));
    };
    byId("omitted").textContent =
      omitted.length > 0
        ? `Not shown, having no floats that can be read: ${tallyText(omitted)}.`
        : "";
  }

  show(formats: readonly Format[], isBusy: boolean): void {
    [this.#formats, this.#isBusy] = [formats, isBusy];
    this.#showSubject();
    this.#table.show(formats);
    byId("results").hidden = false;
  }

  #pick(report: Report | undefined): void {
    this.#picked = report;
    this.#table.markPicked(report);
    this.#showSubject();
  }

  #showSubject(): void {
    const reports = this.#picked ? [this.#picked] : this.reports;
    const surveys = reports.flatMap(({ survey }) => survey ?? []);
    const axis = axisFor(surveys.map(({ histogram }) => histogram));
    const all =
      reports.length === 1 ? "The only tensor" : `All ${countText(reports.length, "tensor")}`;
    const notes = [...this.#notesOnFiles(reports), ...notesOnValues(surveys, axis)];

    byId("subject").textContent = this.#picked?.weight.name ?? all;
    byId("summary").textContent = summaryOf(reports);
    byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
    byId("cards").replaceChildren(...cards(this.#formats, { reports, axis, isBusy: this.#isBusy }));
    byId("no-formats").hidden = this.#formats.length > 0;
    byId("everything").hidden = !this.#picked;
  }

  *#notesOnFiles(reports: readonly Report[]): Iterable<string> {
    const done = reports.filter((report) => isMeasured(report, this.#formats)).length;
    if (done < reports.length && reports.length > 1) {
      yield `The figures so far cover ${done} of ${reports.length} tensors.`;
    }
    if (this.#missingParts > 0 && !this.#picked) {
      yield `This split model has ${countText(this.#missingParts, "more file")}. Choose them all together to see the whole.`;
    }
    if (reports.some(({ weight }) => weight.records)) {
      yield "Errors are measured from the values as stored, which are already quantised.";
    }
  }
}

function focusAtTop(target: HTMLElement): void {
  target.focus({ preventScroll: true });
  byId("overview").scrollIntoView({ block: "nearest" });
  // Where the cards are taller than the window, their heading matters most.
  target.closest(".heading")!.scrollIntoView({ block: "nearest" });
}

function summaryOf(reports: readonly Report[]): string {
  const weights = reports.map(({ weight }) => weight);
  const types = [...new Set(weights.map(({ dtype }) => dtype))].sort();
  return [
    ...(weights.length === 1 ? [shapeText(weights[0]!.shape)] : []),
    countText(
      sum(weights, ({ count }) => count),
      "value",
    ),
    sizeText(sum(weights, ({ byteLength }) => byteLength)),
    `stored as ${types.join(", ")}`,
  ].join(" · ");
}

function* notesOnValues(surveys: readonly Survey[], { start, end }: Axis): Iterable<string> {
  const notFinite = sum(surveys, ({ count, finite }) => count - finite);
  if (notFinite > 0) {
    yield `Not finite, and left out of the scales, errors and histograms: ${countText(notFinite, "value")}.`;
  }
  const all = merged(surveys.map(({ histogram }) => histogram));
  const [smaller, larger] = [all.countWithin(0, start), all.countWithin(end)];
  if (larger > 0) yield `Too large for the histograms' axis: ${countText(larger, "value")}.`;
  if (smaller > NOTABLE_SHARE * all.countWithin()) {
    yield `Too small for the histograms' axis: ${countText(smaller, "value")}.`;
  }
}
