/** clang-format in a thread of its own, so that the other targets are made while it lays a header out. */
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";

const STYLE = JSON.stringify({
  BasedOnStyle: "Google",
  ColumnLimit: 120,
  AllowShortFunctionsOnASingleLine: "All",
  BreakTemplateDeclarations: "Leave",
  DerivePointerAlignment: false,
  ReflowComments: false,
  SortIncludes: false,
});

/** It answers in the order asked. As text, it runs alike from the source and from the build. */
const SERVER = `
  import("node:worker_threads").then(async ({ parentPort, workerData }) => {
    const { format } = await import(workerData.library);
    parentPort.on("message", (source) => parentPort.postMessage(format(source, "header.cu", workerData.style)));
  });`;

interface Question {
  resolve(text: string): void;
  reject(error: unknown): void;
}

const waiting: Question[] = [];
let thread: Worker | undefined;

function start(): Worker {
  const library = pathToFileURL(
    createRequire(import.meta.url).resolve("@wasm-fmt/clang-format"),
  ).href;
  const worker = new Worker(SERVER, {
    eval: true,
    execArgv: [],
    workerData: { library, style: STYLE },
  });
  worker.on("message", (text: string) => {
    waiting.shift()!.resolve(text);
    // An idle thread must not keep the process alive.
    if (waiting.length === 0) worker.unref();
  });
  worker.on("error", (error) => {
    thread = undefined;
    for (const question of waiting.splice(0)) question.reject(error);
  });
  return worker;
}

export function clangFormat(source: string): Promise<string> {
  return new Promise((resolve, reject) => {
    thread ??= start();
    thread.ref();
    thread.postMessage(source);
    waiting.push({ resolve, reject });
  });
}
