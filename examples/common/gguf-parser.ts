/** Has @huggingface/gguf parse a header from any source of bytes. */
import { gguf, type GGUFTensorInfo } from "@huggingface/gguf";
import type { ByteSource } from "./safetensors.ts";

export interface Parsed {
  readonly metadata: Readonly<Record<string, unknown>>;
  readonly infos: readonly GGUFTensorInfo[];
  /** Of the header, before any padding. */
  readonly end: number;
}

/** The magic number and the version, then the counts of tensors and of metadata entries. */
const [COUNTS_START, OPENING_BYTES] = [8, 24];

export async function parseGguf(source: ByteSource): Promise<Parsed> {
  return parseWhole(source).catch((error: Error) => {
    if (error.cause instanceof RangeError) return parseByEntry(source);
    throw error;
  });
}

/**
 * The library loses its place after a string that is longer than it has read ahead, such as a
 * whole tokenizer.json. It does say where a header ends, so each entry is given as one of its own.
 */
async function parseByEntry(source: ByteSource): Promise<Parsed> {
  const opening = await source.read(0, OPENING_BYTES);
  const [tensorCount, entryCount] = new BigUint64Array(opening, COUNTS_START);
  let end = OPENING_BYTES;
  const parseNext = async (tensors: bigint, entries: bigint): Promise<Parsed> => {
    const skipped = end - OPENING_BYTES;
    const read = async (start: number, length: number): Promise<ArrayBuffer> => {
      const bytes = await source.read(skipped + start, length);
      if (start === 0) {
        new Uint8Array(bytes).set(new Uint8Array(opening));
        new BigUint64Array(bytes, COUNTS_START, 2).set([tensors, entries]);
      }
      return bytes;
    };
    const part = await parseWhole({ size: source.size - skipped, read });
    end = skipped + part.end;
    return part;
  };

  const metadata = {};
  for (let at = 0; at < entryCount!; at++)
    Object.assign(metadata, (await parseNext(0n, 1n)).metadata);
  const { infos } = await parseNext(tensorCount!, 0n);
  return { metadata, infos, end };
}

async function parseWhole(source: ByteSource): Promise<Parsed> {
  const cutShort = new Error("The file is cut short: it ends within its header.");
  if (source.size < OPENING_BYTES) throw cutShort;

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
  const parsed = await gguf("https://file.invalid", { fetch: serveRange }).catch((cause: Error) => {
    if (readFailed) throw cause;
    const fault = reachedEnd
      ? "The file is cut short, damaged or of an unknown version"
      : "The header is damaged, of an unknown version or beyond the parser's limits";
    throw new Error(`${fault}: ${cause.message}`, { cause });
  });
  const end = parsed.tensorInfoByteRange[1];
  // The library reads zeros beyond the end of a file.
  if (end > source.size) throw cutShort;
  if (!parsed.littleEndian) throw new Error("It is big-endian GGUF, which cannot be read.");
  return { metadata: { ...parsed.metadata }, infos: parsed.tensorInfos, end };
}
