/** Reads and checks the header of a GGUF file, in Node or a browser. */
import { GGMLQuantizationType, gguf, type GGUFTensorInfo } from "@huggingface/gguf";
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

interface Parsed {
  readonly metadata: GgufHeader["metadata"];
  readonly infos: readonly GGUFTensorInfo[];
  readonly dataStart: number;
}

const SHORTEST_HEADER = 24;

export async function readGgufHeader(source: ByteSource): Promise<GgufHeader> {
  const { metadata, infos, dataStart } = await parse(source);
  const alignment = Number(metadata["general.alignment"] ?? 32);
  if (!Number.isInteger(Math.log2(alignment))) {
    throw new Error(`Its alignment, ${alignment}, is not a power of two.`);
  }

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

async function parse(source: ByteSource): Promise<Parsed> {
  const cutShort = new Error("The file is cut short: it ends within its header.");
  if (source.size < SHORTEST_HEADER) throw cutShort;

  let [reachedEnd, readFailed] = [false, false];
  // The library asks a server for ranges of bytes. This answers in its place, with no network.
  const serveRange: typeof fetch = async (_, request) => {
    const range = new Headers(request?.headers).get("Range")!.match(/\d+/g)!.map(Number);
    const [start, end] = [Math.min(range[0]!, source.size), Math.min(range[1]! + 1, source.size)];
    reachedEnd = end === source.size;
    const bytes = await source.read(start, end - start).catch((error: Error) => {
      readFailed = true;
      throw error;
    });
    return new Response(bytes);
  };
  const parsed = await gguf("https://file.invalid", { fetch: serveRange }).catch((error: Error) => {
    if (readFailed) throw error;
    const causes = reachedEnd
      ? "The file is cut short, damaged or of an unknown version"
      : "The header is damaged, of an unknown version, or beyond the parser's limits of 50 MB in all and 2 MB in one string";
    throw new Error(`${causes}: ${error.message}`);
  });
  // The library reads zeros beyond the end of a file.
  if (parsed.tensorInfoByteRange[1] > source.size) throw cutShort;
  if (!parsed.littleEndian) throw new Error("It is big-endian GGUF, which cannot be read.");
  const { metadata, tensorInfos: infos, tensorDataOffset } = parsed;
  return { metadata: { ...metadata }, infos, dataStart: Number(tensorDataOffset) };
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
