/** The side of harness/contest.ts that runs in a JavaScript contestant. */
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

export interface Request {
  readonly task: string;
  readonly count: number;
  readonly src: Uint8Array<ArrayBuffer>;
  readonly expected: Uint8Array<ArrayBuffer>;
}

export interface Prepared {
  run(): void;
  /** Asked after a run. */
  isRight(): boolean;
}

const WARM_UP_MILLISECONDS = 30;
const ROUND_MILLISECONDS = 6;
/** Short arrays are timed in batches of about this many elements. */
const BATCH_ELEMENTS = 2 ** 18;

function repeated(path: string, repeats: number): Uint8Array<ArrayBuffer> {
  const once = readFileSync(path);
  return new Uint8Array(Buffer.alloc(once.length * repeats, once).buffer);
}

/** By the wall clock: a virtual machine's processor clock can report too little. */
function milliseconds(action: () => void): number {
  const start = performance.now();
  action();
  return performance.now() - start;
}

function bestTime({ run }: Prepared, count: number, budget: number): number {
  const calls = Math.ceil(BATCH_ELEMENTS / count);
  let best = Infinity;
  for (let spent = 0; spent < budget;) {
    const time = milliseconds(() => {
      for (let call = 0; call < calls; call++) run();
    });
    best = Math.min(best, time);
    spent += time;
  }
  return (best * 1e6) / (calls * count);
}

/** `prepare` gives nothing for a task that the contestant cannot do. */
export async function serve(prepare: (request: Request) => Prepared | undefined): Promise<void> {
  let prepared: Prepared | undefined;
  let count = 0;
  for await (const line of createInterface(process.stdin)) {
    const [command, task, countText, repeats, ...files] = line.split("\t");
    if (command === "time") {
      console.log(bestTime(prepared!, count, ROUND_MILLISECONDS));
      continue;
    }
    count = Number(countText);
    const [src, expected] = files.map((file) => repeated(file, Number(repeats)));
    prepared = prepare({ task: task!, count, src: src!, expected: expected! });
    if (prepared) bestTime(prepared, count, WARM_UP_MILLISECONDS);
    console.log(prepared ? (prepared.isRight() ? "right" : "wrong") : "unsupported");
  }
}

export function sameBytes(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const bytes = (view: ArrayBufferView): Uint8Array =>
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  return Buffer.compare(bytes(a), bytes(b)) === 0;
}
