/** Puts tensors through formats. Every finished result is kept, so no choice computes one twice. */
import { bandsOf, shapeOf, type Band } from "./bands.ts";
import type { Format } from "./formats/format.ts";
import type { Gpu } from "./gpu.ts";
import { Outcome, Survey } from "./measures.ts";
import type { Weight } from "./model.ts";

/** What is known of a tensor so far. */
export interface Report {
  readonly weight: Weight;
  survey?: Survey;
  readonly outcomes: Map<Format, Outcome>;
}

export interface Job {
  readonly reports: readonly Report[];
  readonly formats: readonly Format[];
  readonly signal: AbortSignal;
  /** Takes the share of the job that is done. */
  onProgress(share: number): void;
}

export function misfitOf({ weight }: Report, format: Format): string | undefined {
  return format.misfit?.(shapeOf(weight));
}

function untried(report: Report, formats: readonly Format[]): Format[] {
  return formats.filter((format) => !report.outcomes.has(format) && !misfitOf(report, format));
}

export function isMeasured(report: Report, formats: readonly Format[]): boolean {
  return report.survey !== undefined && untried(report, formats).length === 0;
}

/** Gives a function that reads a tensor, and tells how far that brings a job of these passes. */
function readerFor(passes: readonly Report[], job: Job): (report: Report) => AsyncIterable<Band> {
  const total = passes.reduce((sum, { weight }) => sum + weight.count, 0);
  let done = 0;
  return async function* ({ weight }) {
    for await (const band of bandsOf(weight, job.signal)) {
      yield band;
      job.onProgress((done += band.values.length) / total);
    }
  };
}

/** All figures come from the CPU, so they neither wait for a GPU nor depend on one. */
export async function measure(job: Job): Promise<void> {
  const { reports, formats } = job;
  const surveys = reports.filter(({ survey }) => !survey);
  const conversions = reports.filter((report) => untried(report, formats).length > 0);
  const read = readerFor([...surveys, ...conversions], job);
  for (const report of reports) {
    const survey = (report.survey ??= await surveyOf(read(report)));
    const trials = untried(report, formats).map(
      (format) => [format, new Outcome(format.tensorBytes)] as const,
    );
    if (trials.length === 0) continue;
    for await (const band of read(report)) {
      const input = survey.inputFor(band);
      for (const [format, outcome] of trials) outcome.add(band.values, format.onCpu(input));
    }
    for (const [format, outcome] of trials) report.outcomes.set(format, outcome);
  }
}

async function surveyOf(bands: AsyncIterable<Band>): Promise<Survey> {
  const survey = new Survey();
  for await (const band of bands) survey.add(band);
  return survey;
}

export async function checkOnGpu(job: Job, gpu: Gpu): Promise<void> {
  const { signal } = job;
  const unchecked = ({ outcomes }: Report): Format[] =>
    job.formats.filter((format) => outcomes.has(format) && !outcomes.get(format)!.gpu);
  const reports = job.reports.filter((report) => unchecked(report).length > 0);
  const read = readerFor(reports, job);
  // A format that failed on two devices in a row is not tried on two more for every band.
  const failures = new Map<Format, Error>();
  for (const report of reports) {
    const formats = unchecked(report);
    const differing = new Set<Format>();
    for await (const band of read(report)) {
      const input = report.survey!.inputFor(band);
      for (const format of formats.filter((each) => !failures.has(each))) {
        try {
          if (!(await gpu.agrees(format, input, signal))) differing.add(format);
        } catch (error) {
          failures.set(format, error as Error);
        }
        signal.throwIfAborted();
      }
    }
    for (const format of formats) {
      const verdict = differing.has(format) ? "differs" : (failures.get(format) ?? "same");
      report.outcomes.get(format)!.gpu = verdict;
    }
  }
}
