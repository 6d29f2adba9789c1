/** The side of harness/contest.ts that runs in a JavaScript contestant. */
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

type Bytes = Uint8Array<ArrayBuffer>;
export type ArrayClass<Instance> = {
  new (buffer: ArrayBuffer, start: number, length: number): Instance;
  readonly BYTES_PER_ELEMENT: number;
};

export interface Request {
  readonly task: string;
  readonly count: number;
  readonly src: Bytes;
  /** Zeros, as many as `expected` has. */
  readonly dst: Bytes;
  readonly expected: Bytes;
  /** Holds those three arrays, since a plain buffer has no known alignment. */
  readonly memory: WebAssembly.Memory;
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
const PAGE_BYTES = 65536;
/** Block kernels borrow the start of a memory, and copy arrays that lie there. */
const FREE_PAGES = 4;
/** Taken now, since plain JS contestants take WebAssembly away. */
const { Memory } = WebAssembly;

function requestOf([task, count, repeats, ...files]: readonly string[]): Request {
  const [given, wanted] = files.map((file) => readFileSync(file)) as [Buffer, Buffer];
  // Every array has room for the wider one, which `copy` needs.
  const pages = Math.ceil((Math.max(given.length, wanted.length) * Number(repeats)) / PAGE_BYTES);
  const memory = new Memory({ initial: FREE_PAGES + 3 * pages });
  const [src, dst, expected] = [given, wanted, wanted].map((once, at) =>
    Buffer.from(
      memory.buffer,
      (FREE_PAGES + at * pages) * PAGE_BYTES,
      once.length * Number(repeats),
    ),
  ) as [Buffer<ArrayBuffer>, Buffer<ArrayBuffer>, Buffer<ArrayBuffer>];
  return {
    task: task!,
    count: Number(count),
    src: viewOf(Uint8Array, src.fill(given)),
    dst: viewOf(Uint8Array, dst),
    expected: viewOf(Uint8Array, expected.fill(wanted)),
    memory,
  };
}

export function viewOf<Instance>(Type: ArrayClass<Instance>, bytes: Bytes): Instance {
  return new Type(bytes.buffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
}

/** A contestant that copies the wider array. */
export function copy({ src, dst, expected }: Request): Prepared {
  const wider = src.length > expected.length ? src : expected;
  const copied = new Uint8Array(dst.buffer, dst.byteOffset, wider.length);
  return { run: () => copied.set(wider), isRight: () => sameBytes(copied, wider) };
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
    const [command, ...words] = line.split("\t");
    if (command === "time") {
      console.log(bestTime(prepared!, count, ROUND_MILLISECONDS));
      continue;
    }
    const request = requestOf(words);
    count = request.count;
    prepared = prepare(request);
    if (prepared) bestTime(prepared, count, WARM_UP_MILLISECONDS);
    console.log(prepared ? (prepared.isRight() ? "right" : "wrong") : "unsupported");
  }
}

export function sameBytes(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const bytes = (view: ArrayBufferView): Uint8Array =>
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  return Buffer.compare(bytes(a), bytes(b)) === 0;
}
