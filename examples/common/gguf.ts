/** Reads and checks the header of a GGUF file, in Node or a browser. */
import { GGMLQuantizationType, type GGUFTensorInfo } from "@huggingface/gguf";
import { parseGguf } from "./gguf-parser.ts";
import { PLAIN_TYPES, RECORD_TYPES, RETIRED_TYPES, type RecordType } from "./gguf-types.ts";
import { countOf, DTYPE_BITS, type ByteSource, type Tensor } from "./safetensors.ts";

export interface GgufTensor extends Tensor {
  /** Absent for plain floats and integers. */
  readonly records?: RecordType;
}

export interface GgufHeader {
  readonly metadata: Readonly<Record<string, unknown>>;
  /** In the order of their data. */
  readonly tensors: readonly GgufTensor[];
  /** The tensors whose types have no decoder. */
  readonly unreadable: readonly { name: string; id: number; dtype: string }[];
}

export async function readGgufHeader(source: ByteSource): Promise<GgufHeader> {
  const { metadata, infos, end: headerEnd } = await parseGguf(source);
  const alignment = Number(metadata["general.alignment"] ?? 32);
  if (!Number.isInteger(Math.log2(alignment))) {
    throw new Error(`Its alignment, ${alignment}, is not a power of two.`);
  }
  const dataStart = alignment * Math.ceil(headerEnd / alignment);

  const isReadable = ({ dtype }: GGUFTensorInfo): boolean =>
    PLAIN_TYPES.has(dtype) || RECORD_TYPES.has(dtype);
  const tensors = infos
    .filter(isReadable)
    .map((info) => tensorOf(info, dataStart))
    .sort((a, b) => a.start - b.start);
  let end = 0;
  for (const { name, start, byteLength } of tensors) {
    if ((start - dataStart) % alignment !== 0) {
      throw new Error(`"${name}" is not aligned to ${alignment} bytes.`);
    }
    if (byteLength === 0) continue;
    if (start < end) throw new Error(`"${name}" overlaps the tensor before it.`);
    end = start + byteLength;
    if (end > source.size) throw new Error(`The file is cut short: it ends before "${name}" does.`);
  }
  const unreadable = infos
    .filter((info) => !isReadable(info))
    .map(({ name, dtype: id }) => ({ name, id, dtype: typeName(id) }));
  return { metadata, tensors, unreadable };
}

/** Which file of a split model this is, counting from 0, and how many there are. */
export function placeOf({ metadata }: GgufHeader): { place: number; count: number } {
  // Merging a split model leaves a count of 0.
  const count = Number(metadata["split.count"] ?? 0) || 1;
  return { place: Number(metadata["split.no"] ?? 0), count };
}

function typeName(id: number): string {
  return GGMLQuantizationType[id] ?? RETIRED_TYPES.get(id) ?? "unknown";
}

function tensorOf(info: GGUFTensorInfo, dataStart: number): GgufTensor {
  const { name, dtype: id } = info;
  const shape = info.shape.map(Number).reverse();
  const count = countOf(shape);
  const placed = { name, shape, count, start: dataStart + Number(info.offset) };
  const plain = PLAIN_TYPES.get(id);
  if (plain) return { ...placed, dtype: plain, byteLength: (count * DTYPE_BITS.get(plain)!) / 8 };

  const [dtype, records, cols] = [typeName(id), RECORD_TYPES.get(id)!, shape.at(-1) ?? 1];
  if (cols % records.values !== 0) {
    throw new Error(`"${name}" has rows of ${cols}, but ${dtype} has blocks of ${records.values}.`);
  }
  return { ...placed, dtype, records, byteLength: (count / records.values) * records.bytes };
}
