/** Runs the amax functions of each backend. */
import { join } from "node:path";
import { C_TYPES } from "../cpp.ts";
import { gpuDevice } from "../gpu.ts";
import { readAfter, storageBuffer } from "../kernels.ts";
import { serverSource, start, wides, type Machine } from "../machines.ts";
import type { Files, Side } from "../suite.ts";
import { entriesOf, importFresh, plainJs, symbol, type Exports } from "../typescript.ts";
import { wgsl } from "../wgsl.ts";

/** Long enough for three passes of the WebGPU search. */
const LENGTH = 4999;

/** Lengths, and where the winner lies: in a short end, and in threads of other warps and blocks. */
const PLACES = [
  [1, 0],
  [7, 6],
  [1024, 517],
  [LENGTH, 0],
  [LENGTH, LENGTH - 1],
  [20_011, 9_340],
] as const;

export interface AmaxCase {
  readonly name: string;
  readonly from: Side;
  /** The code that must win, and those that fill the array around it. */
  readonly winner: number;
  readonly losers: readonly number[];
  readonly amax: number;
}

/** Gives every answer that the backend has for each case. */
type Finder = (files: Files, cases: readonly AmaxCase[]) => Promise<number[][]>;

function bytesOfCase(
  { from, winner, losers }: AmaxCase,
  length = LENGTH,
  place = length - 1,
): Uint8Array<ArrayBuffer> {
  const size = from.stride / 8;
  const bytes = Buffer.alloc(length * size);
  for (let at = 0; at < length; at++) {
    bytes.writeUIntLE(at === place ? winner : losers[at % losers.length]!, at * size, size);
  }
  return Uint8Array.from(bytes);
}

const inTypeScript: Finder = async (files, cases) => {
  const exports = await importFresh(files);
  return cases.map((each) => [
    exports[symbol(each, "Amax")]!(entriesOf(bytesOfCase(each), each.from.unit)) as number,
  ]);
};

const inWebGpu: Finder = async ({ folder, stem }, cases) => {
  const exports: Exports = await import(/* @vite-ignore */ join(folder, "webgpu", `${stem}.ts`));
  const device = await gpuDevice();
  const answers = [];
  for (const each of cases) {
    const bytes = bytesOfCase(each);
    const src = storageBuffer(device, Buffer.concat([bytes], 4 * Math.ceil(bytes.length / 4)));
    const dst = storageBuffer(device, new Uint8Array(4).fill(0x7e));
    const recorded = await readAfter(device, dst, (encoder) =>
      exports[symbol(each, "AmaxRecord")]!(device, encoder, src, dst, LENGTH),
    );
    const direct = await exports[symbol(each, "AmaxOnGpu")]!(
      device,
      entriesOf(bytes, each.from.unit),
    );
    answers.push([new Float32Array(recorded.buffer)[0]!, direct as number]);
  }
  return answers;
};

function searchProgram(files: Files, cases: readonly AmaxCase[], { launches }: Machine): string {
  const searches = cases.map(({ name, from }, index) => {
    const type = C_TYPES[from.unit];
    const src = `src.as<${type}>(), job.count`;
    return `  if (job.search == ${index}) {
    const Buffer src(job.count * sizeof(${type}), source, sizeof(${type}));
    ${launches ? `launched(tested::${name}_amax_launch(${src}, &amax, stream))` : `amax = tested::${name}_amax(${src})`};
  }`;
  });
  const answer = `static bool answer() {
  struct { Wide search, count; } job;
  if (!receive(job)) return false;
  float amax = 3e38f;
${searches.join("\n")}
  return std::fwrite(&amax, sizeof amax, 1, stdout) == 1;
}`;
  return serverSource(files, answer);
}

function finderOn(machine: Machine): Finder {
  return async (files, cases) => {
    const program = await start(machine, files, searchProgram(files, cases, machine));
    try {
      const answers = cases.map((): number[] => []);
      for (const [index, each] of cases.entries()) {
        for (const [length, place] of PLACES) {
          const request = [wides(index, length), bytesOfCase(each, length, place)];
          const replies = await program.ask(request, 4);
          answers[index]!.push(...replies.map((reply) => Buffer.from(reply).readFloatLE()));
        }
      }
      return answers;
    } finally {
      program.close();
    }
  };
}

export const AMAX_FINDERS = {
  ts: [{ name: plainJs.name, title: plainJs.title, find: inTypeScript }],
  wgsl: [{ name: wgsl.name, title: wgsl.title, find: inWebGpu }],
  cuda: (machine: Machine) => ({ ...machine, find: finderOn(machine) }),
};
