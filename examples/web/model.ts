/** Opens the files of a model. Only their headers are read here. */
import { CHECKPOINT_NAME, containerOf } from "../common/container.ts";
import { placeOf, readGgufHeader, type GgufTensor } from "../common/gguf.ts";
import { hasFloats, readHeader, type ByteSource } from "../common/safetensors.ts";

/** A tensor whose values can be read. */
export interface Weight extends GgufTensor {
  readonly source: ByteSource;
}

export interface Model {
  readonly weights: readonly Weight[];
  /** For each of the other tensors, its type or "empty". */
  readonly omitted: readonly string[];
  /** How many files of a split GGUF model were not given. */
  readonly missingParts: number;
}

interface Part extends Omit<Model, "missingParts"> {
  readonly partCount: number;
}

/** Shards are often selected together with the settings and the tokeniser beside them. */
export function checkpointsAmong(files: readonly File[]): readonly File[] {
  const named = files.filter(({ name }) => CHECKPOINT_NAME.test(name));
  return named.length > 0 ? named.sort((a, b) => a.name.localeCompare(b.name)) : files;
}

export async function openModel(files: readonly File[]): Promise<Model> {
  const parts: Part[] = [];
  const fileWith = new Map<string, File>();
  for (const file of files) {
    const part = await openPart(file);
    for (const { name } of part.weights) {
      const other = fileWith.get(name) ?? file;
      if (other !== file) {
        throw new Error(
          `${other.name} and ${file.name} both have a tensor "${name}". Choose one model at a time.`,
        );
      }
      fileWith.set(name, file);
    }
    parts.push(part);
  }

  const weights = parts.flatMap((part) => part.weights);
  const omitted = parts.flatMap((part) => part.omitted);
  if (weights.length === 0) {
    const others = [...new Set(omitted)].join(", ");
    throw new Error(
      others
        ? `No tensor has F32, F16, BF16 or readable GGUF values. They are: ${others}.`
        : "The file has no tensors.",
    );
  }
  return { weights, omitted, missingParts: Math.max(parts[0]!.partCount - parts.length, 0) };
}

async function openPart(file: File): Promise<Part> {
  const source = sourceOf(file);
  const container = await containerOf(source, file.name);
  try {
    const gguf = container === "gguf" ? await readGgufHeader(source) : undefined;
    const tensors: readonly GgufTensor[] = (gguf ?? (await readHeader(source))).tensors;
    const hasValues = (tensor: GgufTensor): boolean =>
      tensor.records ? tensor.count > 0 : hasFloats(tensor);
    const plain = tensors.filter((tensor) => !hasValues(tensor));
    return {
      weights: tensors.filter(hasValues).map((tensor) => ({ ...tensor, source })),
      omitted: [
        ...plain.map(({ count, dtype }) => (count > 0 ? dtype : "empty")),
        ...(gguf?.unreadable ?? []).map(({ id, dtype }) => `GGUF type ${id} (${dtype})`),
      ],
      partCount: gguf ? placeOf(gguf).count : 1,
    };
  } catch (error) {
    throw new Error(`${file.name}: ${(error as Error).message}`, { cause: error });
  }
}

function sourceOf(file: File): ByteSource {
  // A browser refuses to read a file that is no longer as it was when it was chosen.
  const explain = (cause: unknown): never => {
    const message = `${file.name} cannot be read. If it has changed or moved, choose it again.`;
    throw new Error(message, { cause });
  };
  const read = (start: number, length: number): Promise<ArrayBuffer> =>
    file
      .slice(start, start + length)
      .arrayBuffer()
      .catch(explain);
  return { size: file.size, read };
}
