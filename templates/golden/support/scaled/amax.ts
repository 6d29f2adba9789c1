/** Runs the amax functions of each backend. */
import { join } from "node:path";
import { C_TYPES } from "../cpp.ts";
import { buildForHost, FAST_FLAGS } from "../cuda.ts";
import { gpuDevice } from "../gpu.ts";
import { readAfter, storageBuffer } from "../kernels.ts";
import { run } from "../programs.ts";
import type { Side, Suite } from "../suite.ts";
import { entriesOf, importFresh, symbol, type Exports } from "../typescript.ts";

/** Long enough for three passes of the WebGPU search. */
const LENGTH = 4999;

export interface AmaxCase {
  readonly name: string;
  readonly from: Side;
  /** The code that must win, which is put last, and those that fill the array before it. */
  readonly winner: number;
  readonly losers: readonly number[];
  readonly amax: number;
}

type Files = Omit<Suite, "subjects">;

/** Gives every answer that the backend has for each case. */
type Finder = (files: Files, cases: readonly AmaxCase[]) => Promise<number[][]>;

function bytesOfCase({ from, winner, losers }: AmaxCase): Uint8Array<ArrayBuffer> {
  const size = from.stride / 8;
  const bytes = Buffer.alloc(LENGTH * size);
  for (let at = 0; at < LENGTH; at++) {
    bytes.writeUIntLE(at === LENGTH - 1 ? winner : losers[at % losers.length]!, at * size, size);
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

const onHost: Finder = async ({ folder, stem, cudaNamespace }, cases) => {
  const calls = cases.map(
    ({ name, from }) => `  {
    static ${C_TYPES[from.unit]} src[${LENGTH}];
    if (std::fread(src, sizeof src, 1, stdin) != 1) return 1;
    const float amax = ${cudaNamespace}::${name}_amax(src, ${LENGTH});
    std::fwrite(&amax, sizeof amax, 1, stdout);
  }`,
  );
  const source = `#include <cstdio>\n#include "${stem}.cuh"\nint main() {\n${calls.join("\n")}\n}\n`;
  const program = await buildForHost(source, [...FAST_FLAGS, "-I", join(folder, "cuda")]);
  try {
    const output = await run(program.path, [], { input: Buffer.concat(cases.map(bytesOfCase)) });
    return cases.map((_, at) => [output.readFloatLE(4 * at)]);
  } finally {
    program.remove();
  }
};

export const AMAX_FINDERS = { ts: inTypeScript, wgsl: inWebGpu, cuda: onHost };
