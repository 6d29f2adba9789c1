/** Tells what kind of file a checkpoint is, from how it starts. */
import type { ByteSource } from "./safetensors.ts";

export type Container = "gguf" | "safetensors";

export const CHECKPOINT_NAME = /\.(gguf|safetensors)$/i;

/** What people have in place of a checkpoint. */
const OTHER_FILES: readonly [RegExp, string][] = [
  [/^$/, "empty"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer; `git lfs pull` fetches the file itself"],
  [/^PK\cC\cD/, "a zip archive, such as PyTorch's pickled checkpoints, which cannot be read"],
  [/^(lmgg|fmgg|tjgg)/, "in a GGML format from before GGUF, which cannot be read"],
];

export async function containerOf(source: ByteSource, name: string): Promise<Container> {
  const bytes = new Uint8Array(await source.read(0, Math.min(source.size, 32)));
  const opening = String.fromCharCode(...bytes);
  const other = OTHER_FILES.find(([pattern]) => pattern.test(opening));
  if (other) throw new Error(`${name} is ${other[1]}.`);
  if (opening.startsWith("GGUF")) return "gguf";
  if (opening.length <= 8 && CHECKPOINT_NAME.test(name)) {
    throw new Error(`${name} is cut short: it ends within its header.`);
  }
  if (opening[8] === "{" || name.endsWith(".safetensors")) return "safetensors";
  throw new Error(`${name} is neither a GGUF nor a safetensors file.`);
}
