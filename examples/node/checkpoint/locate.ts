/** Finds all the files of a checkpoint, given one of them or their folder. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { containerOf, type Container } from "../../common/container.ts";
import { InputFile } from "../input.ts";
import { checked, readJson } from "./json.ts";

export interface Location {
  readonly container: Container;
  readonly paths: readonly string[];
  /** The tensors that an index promises. */
  readonly listed: readonly string[];
}

const INDEX_SUFFIX = ".safetensors.index.json";
const NUMBERED = /^(.*-)(\d{5})(-of-(\d{5,6})\.\w+)$/s;

const Index = z.object({
  weight_map: z.record(
    z.string(),
    z.string().regex(/^[^/\\]+$/, "a shard must lie beside its index"),
  ),
});

export async function locate(input: string): Promise<Location> {
  if (!existsSync(input)) throw new Error(`There is no file or folder ${input}.`);
  const path = statSync(input).isDirectory() ? onlyModelIn(input) : input;
  const { paths, listed } = path.endsWith(INDEX_SUFFIX) ? readIndex(path) : setAround(path);
  const missing = paths.find((each) => !existsSync(each));
  if (missing) throw new Error(`The checkpoint is incomplete: ${missing} is missing.`);
  if (paths.length === 0) throw new Error(`${path} lists no tensors.`);
  const containers: Container[] = [];
  for (const each of paths) containers.push(await containerAt(each));
  return { container: containers[0]!, paths, listed };
}

function namesIn(folder: string, ...suffixes: string[]): string[] {
  // macOS leaves a hidden twin beside each file that it copies to another file system.
  return readdirSync(folder)
    .filter((name) => !name.startsWith(".") && suffixes.some((suffix) => name.endsWith(suffix)))
    .sort();
}

function onlyModelIn(folder: string): string {
  const indexes = namesIn(folder, INDEX_SUFFIX);
  const files = namesIn(folder, ".safetensors", ".gguf");
  const sets = new Map(files.toReversed().map((name) => [name.replace(NUMBERED, "$1$3"), name]));
  const models = indexes.length > 0 ? indexes : [...sets.values()].sort();
  if (models.length === 1) return join(folder, models[0]!);
  if (models.length === 0) throw new Error(`${folder} has no .gguf or .safetensors file.`);
  throw new Error(`${folder} has several models. Name one of: ${models.join(", ")}.`);
}

function readIndex(path: string): Omit<Location, "container"> {
  const { weight_map: shards } = checked(Index, readJson(path), path);
  const names = [...new Set(Object.values(shards))].sort();
  return { paths: names.map((name) => join(dirname(path), name)), listed: Object.keys(shards) };
}

/** A shard alone would not do: a weight and its scales may lie in different ones. */
function setAround(path: string): Omit<Location, "container"> {
  const [folder, name] = [dirname(path), basename(path)];
  const indexes = name.endsWith(".safetensors") ? namesIn(folder, INDEX_SUFFIX) : [];
  for (const index of indexes) {
    const set = readIndex(join(folder, index));
    if (set.paths.includes(join(folder, name))) return set;
  }
  const [, stem, , ending, total] = NUMBERED.exec(name) ?? [];
  if (!total) return { paths: [path], listed: [] };
  const numbered = (at: number): string => join(folder, stem + `${at}`.padStart(5, "0") + ending);
  const first = existsSync(numbered(0)) ? 0 : 1;
  // Sets that count from 0 are named after either their last number or their size.
  const length = Number(total) + Number(first === 0 && existsSync(numbered(Number(total))));
  return { paths: Array.from({ length }, (_, at) => numbered(first + at)), listed: [] };
}

async function containerAt(path: string): Promise<Container> {
  const file = new InputFile(path);
  return containerOf(file, path).finally(() => file.close());
}
