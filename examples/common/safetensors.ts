/** Reads a safetensors file a piece at a time, in Node or a browser. */
import { bf16ToF32Array, f16ToF32Array } from "../../generated/ts/float16.ts";

export interface ByteSource {
  readonly size: number;
  read(start: number, length: number): Promise<ArrayBuffer>;
}

export interface Tensor {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly count: number;
  /** From the start of the file. */
  readonly start: number;
  readonly byteLength: number;
}

export interface Header {
  /** In the order of their data. */
  readonly tensors: readonly Tensor[];
  readonly metadata: unknown;
}

const HEADER_LIMIT = 100_000_000;

/** A multiple of every block size. */
const CHUNK_BYTES = 1 << 20;

const FLOATS = new Map<string, (data: ArrayBuffer) => Float32Array>([
  ["F32", (data) => new Float32Array(data)],
  ["F16", (data) => f16ToF32Array(new Uint16Array(data))],
  ["BF16", (data) => bf16ToF32Array(new Uint16Array(data))],
]);

const DTYPES_BY_BITS = {
  4: ["F4"],
  6: ["F6_E2M3", "F6_E3M2"],
  8: ["BOOL", "U8", "I8", "F8_E4M3", "F8_E5M2", "F8_E8M0", "F8_E4M3FNUZ", "F8_E5M2FNUZ"],
  16: ["U16", "I16", "F16", "BF16"],
  32: ["U32", "I32", "F32"],
  64: ["U64", "I64", "F64", "C64"],
};

export const DTYPE_BITS: ReadonlyMap<string, number> = new Map(
  Object.entries(DTYPES_BY_BITS).flatMap(([bits, dtypes]) =>
    dtypes.map((dtype) => [dtype, Number(bits)] as const),
  ),
);

export function countOf(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function hasFloats(tensor: Tensor): boolean {
  return FLOATS.has(tensor.dtype) && tensor.count > 0;
}

export async function readHeader(source: ByteSource): Promise<Header> {
  const prefix = source.size >= 8 && new DataView(await source.read(0, 8));
  const length = prefix ? Number(prefix.getBigUint64(0, true)) : Infinity;
  if (length > Math.min(source.size - 8, HEADER_LIMIT)) {
    const opening = source.size > 8 && new TextDecoder().decode(await source.read(8, 1));
    if (opening === "{" && length <= HEADER_LIMIT) {
      throw new Error("The file is cut short: it ends within its header.");
    }
    throw new Error("This is not a safetensors file: it does not start with a header's length.");
  }
  const { __metadata__: metadata, ...entries } = parseObject(await source.read(8, length));
  const tensors = Object.entries(entries).map(([name, entry]) => tensorOf(name, entry, 8 + length));
  const cut = tensors.find(({ start, byteLength }) => start + byteLength > source.size);
  if (cut) throw new Error(`The file is cut short: it ends before "${cut.name}" does.`);
  return { tensors: tensors.sort((a, b) => a.start - b.start), metadata };
}

export async function* bytesOf(source: ByteSource, tensor: Tensor): AsyncIterable<ArrayBuffer> {
  for (let done = 0; done < tensor.byteLength; done += CHUNK_BYTES) {
    yield source.read(tensor.start + done, Math.min(CHUNK_BYTES, tensor.byteLength - done));
  }
}

/** For a tensor that `hasFloats`. */
export function widened({ dtype }: Tensor, data: ArrayBuffer): Float32Array {
  return FLOATS.get(dtype)!(data);
}

export async function* valuesOf(source: ByteSource, tensor: Tensor): AsyncIterable<Float32Array> {
  for await (const data of bytesOf(source, tensor)) yield widened(tensor, data);
}

function parseObject(bytes: ArrayBuffer): Record<string, unknown> {
  try {
    const text = new TextDecoder().decode(bytes);
    if (text.trimStart().startsWith("{")) return JSON.parse(text);
  } catch {
    // The parser's position in a binary file would help nobody.
  }
  throw new Error("This is not a safetensors file: its header is not a JSON object.");
}

function isSizeList(list: unknown): list is number[] {
  return Array.isArray(list) && list.every((size) => Number.isSafeInteger(size) && size >= 0);
}

function tensorOf(name: string, entry: unknown, dataStart: number): Tensor {
  const { dtype, shape, data_offsets: offsets } = (entry ?? {}) as Record<string, unknown>;
  const [begin, end] = isSizeList(offsets) ? offsets : [];
  if (typeof dtype !== "string" || !isSizeList(shape) || !(begin! <= end!)) {
    throw new Error(`"${name}" lacks a valid dtype, shape or data_offsets.`);
  }
  const count = countOf(shape);
  const byteLength = end! - begin!;
  const bits = DTYPE_BITS.get(dtype);
  if (bits && count * bits !== 8 * byteLength) {
    throw new Error(
      `"${name}" has ${byteLength} bytes, but its shape needs ${(count * bits) / 8}.`,
    );
  }
  return { name, dtype, shape, count, start: dataStart + begin!, byteLength };
}
