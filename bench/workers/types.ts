/** One element at a time through an f16 array. Takes its kind, and the generated files' folder. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { sameBytes, serve } from "./serve.ts";

interface Loops {
  get(src: ArrayBuffer, dst: Float64Array): () => void;
  set(src: Float64Array, dst: ArrayBuffer): () => void;
}

interface F16Array {
  get(index: number): number;
  set(index: number, value: number): void;
}

const [kind, folder] = process.argv.slice(2) as [string, string];

async function ours(): Promise<Loops> {
  const exports = await import(pathToFileURL(join(folder, "ts/timed.ts")).href);
  const viewOf = (buffer: ArrayBuffer): F16Array => new exports.F16Array(buffer);
  return {
    get(src, dst) {
      const array = viewOf(src);
      return () => {
        for (let i = 0; i < dst.length; i++) dst[i] = array.get(i);
      };
    },
    set(src, dst) {
      const array = viewOf(dst);
      return () => {
        for (let i = 0; i < src.length; i++) array.set(i, src[i]!);
      };
    },
  };
}

async function float16(): Promise<Loops> {
  const { Float16Array } = await import("@petamoriken/float16");
  return {
    get(src, dst) {
      const array = new Float16Array(src);
      return () => {
        for (let i = 0; i < dst.length; i++) dst[i] = array[i]!;
      };
    },
    set(src, dst) {
      const array = new Float16Array(dst);
      return () => {
        for (let i = 0; i < src.length; i++) array[i] = src[i]!;
      };
    },
  };
}

const loops = await (kind === "ours" ? ours() : float16());

await serve(({ task, src, expected }) => {
  const dst = new Uint8Array(expected.length);
  const isRight = (): boolean => sameBytes(dst, expected);
  if (task === "get")
    return { run: loops.get(src.slice().buffer, new Float64Array(dst.buffer)), isRight };
  if (task === "set")
    return { run: loops.set(new Float64Array(src.slice().buffer), dst.buffer), isRight };
  return undefined;
});
