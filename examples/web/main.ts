/** Ties the page's controls to the analysis. */
import { hasFloats, readHeader, type ByteSource } from "../common/safetensors.ts";
import { analyse, type Report } from "./analysis.ts";
import { FORMATS, type Format } from "./formats.ts";
import { sampleFile } from "./sample.ts";
import { cards, element, summaryOf, tableParts } from "./view.ts";

const CHOSEN_AT_FIRST = ["bf16", "e4m3", "e2m1", "nvfp4"];

function byId<Found extends HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

const picker = byId<HTMLInputElement>("file");
const scales = byId<HTMLInputElement>("scales");
const progress = byId<HTMLProgressElement>("progress");
const gpu = openDevice();
const boxes = FORMATS.map(({ name, bits }) => {
  const box = element("input", { type: "checkbox", checked: CHOSEN_AT_FIRST.includes(name) });
  byId("formats").append(element("label", { title: `${bits} bits` }, box, name));
  return box;
});

let file: File | undefined;
let running: AbortController | undefined;

async function openDevice(): Promise<GPUDevice | undefined> {
  const adapter = await navigator.gpu?.requestAdapter();
  const device = await adapter?.requestDevice().catch(() => undefined);
  const name = [adapter?.info.vendor, adapter?.info.architecture].join(" ").trim();
  byId("device").textContent = device ? `WebGPU: ${name || "ready"}` : "No WebGPU: using the CPU";
  return device;
}

function show(formats: readonly Format[], reports: readonly Report[]): void {
  let picked: HTMLElement | undefined;
  const focus = (report?: Report, row?: HTMLElement): void => {
    if (row && row === picked) return focus();
    picked?.classList.remove("picked");
    (picked = row)?.classList.add("picked");
    const shown = report ? [report] : reports;
    const all = reports.length === 1 ? "The only tensor" : `All ${reports.length} tensors`;
    byId("subject").textContent = report?.tensor.name ?? all;
    byId("summary").textContent = summaryOf(shown);
    byId("cards").replaceChildren(...cards(formats, shown));
    byId("everything").hidden = !report;
    if (report) byId("subject").scrollIntoView({ block: "nearest" });
  };
  byId("everything").onclick = () => focus();
  byId("tensors").replaceChildren(...tableParts(formats, reports, focus));
  focus();
  byId("results").hidden = false;
}

async function compare(chosen: File, signal: AbortSignal): Promise<void> {
  const source: ByteSource = {
    size: chosen.size,
    read: (start, length) => chosen.slice(start, start + length).arrayBuffer(),
  };
  const { tensors: all } = await readHeader(source);
  const tensors = all.filter(hasFloats);
  if (tensors.length === 0) throw new Error("The file has no F32, F16 or BF16 values.");
  const formats = FORMATS.filter((_, at) => boxes[at]!.checked);
  if (formats.length === 0) throw new Error("Pick a format.");

  const device = await gpu;
  signal.throwIfAborted();
  progress.max = tensors.reduce((total, { count }) => total + count, 0);
  const onProgress = (count: number): void => void (progress.value += count);
  const settings = { formats, usesScales: scales.checked, device, signal, onProgress };
  const reports: Report[] = [];
  for (const tensor of tensors) reports.push(await analyse(source, tensor, settings));
  signal.throwIfAborted();

  const others = all.length - tensors.length;
  byId("omitted").textContent =
    others > 0 ? `Not shown, being empty or not F32, F16 or BF16: ${others}.` : "";
  show(formats, reports);
}

async function restart(chosen = file): Promise<void> {
  if (!chosen) return;
  file = chosen;
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("chosen").textContent = chosen.name;
  byId("problem").textContent = "";
  byId("results").hidden = true;
  Object.assign(progress, { hidden: false, value: 0 });
  await compare(chosen, signal).catch((error: Error) => {
    if (!signal.aborted) byId("problem").textContent = error.message;
  });
  if (!signal.aborted) progress.hidden = true;
}

byId("controls").onchange = ({ target }) => restart(target === picker ? picker.files?.[0] : file);
byId("sample").onclick = () => {
  picker.value = "";
  void restart(sampleFile());
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  picker.value = "";
  void restart(event.dataTransfer?.files[0]);
};
