/** Ties the page's controls to the analysis. */
import { checkOnGpu, measure, type Job } from "./analysis.ts";
import { offerFormats } from "./choices.ts";
import { byId } from "./dom.ts";
import { receiveFiles } from "./files.ts";
import { Gpu } from "./gpu.ts";
import { checkpointsAmong, openModel } from "./model.ts";
import { Results } from "./results.ts";
import { sampleFile } from "./sample.ts";

const REDRAW_MILLISECONDS = 500;

const progress = byId<HTMLProgressElement>("progress");
const gpu = new Gpu((status) => (byId("device").textContent = status));
const chosenFormats = offerFormats(() => {
  // A file that is still opening will look at the choice when it is ready.
  if (results) void run((signal) => compare(results!, signal));
});

let results: Results | undefined;
let running: AbortController | undefined;

function showStage(stage: string): void {
  byId("stage").textContent = stage;
  progress.hidden = !stage;
  progress.removeAttribute("value");
}

/** A new task stops the one before it. */
async function run(task: (signal: AbortSignal) => Promise<void>): Promise<void> {
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("problem").textContent = "";
  await task(signal).catch((error: Error) => {
    if (signal.aborted) return;
    byId("problem").textContent = error.message;
    byId("results").hidden = true;
  });
  if (!signal.aborted) showStage("");
}

async function compare(shown: Results, signal: AbortSignal): Promise<void> {
  const formats = chosenFormats();
  let nextDraw = 0;
  const draw = (isBusy: boolean): void => {
    signal.throwIfAborted();
    const start = performance.now();
    shown.show(formats, isBusy);
    // A table of thousands of tensors must not take the time that is meant for converting them.
    nextDraw = start + REDRAW_MILLISECONDS + 20 * (performance.now() - start);
  };
  const onProgress = (share: number): void => {
    progress.value = share;
    if (performance.now() > nextDraw) draw(true);
  };
  const job: Job = { reports: shown.reports, formats, signal, onProgress };

  draw(true);
  showStage("Converting");
  await measure(job);
  draw(true);
  showStage("Checking on the GPU");
  if (await gpu.device()) await checkOnGpu(job, gpu);
  draw(false);
}

function forgetModel(nextTitle: string): void {
  results = undefined;
  byId("chosen").textContent = nextTitle;
  byId("results").hidden = true;
}

function open(given: readonly File[]): void {
  const files = checkpointsAmong(given);
  forgetModel(files[0]!.name + (files.length > 1 ? ` and ${files.length - 1} more` : ""));
  void run(async (signal) => {
    showStage("Reading the header");
    const model = await openModel(files);
    signal.throwIfAborted();
    await compare((results = new Results(model)), signal);
  });
}

function refuseFolder(name: string): void {
  forgetModel(name);
  const message = `${name} is a folder. Drop the .safetensors or .gguf files that are in it.`;
  void run(() => Promise.reject(new Error(message)));
}

byId("device").textContent = "Looking for WebGPU";
receiveFiles({ onFiles: open, onFolder: refuseFolder });
byId("sample").onclick = () => open([sampleFile()]);
open([sampleFile()]);
void gpu.device();
