/** Streams the weights of a safetensors file into fp8 or MXFP4, and reports each tensor's error. */
import { existsSync, rmSync } from "node:fs";
import { open, rename, type FileHandle } from "node:fs/promises";
import { parseArgs } from "node:util";
import { bytesOf, readHeader, type ByteSource, type Tensor } from "../common/safetensors.ts";
import { layOut, type Part } from "./layout.ts";
import { Report, printable } from "./report.ts";
import { SCHEMES, type Scheme } from "./schemes.ts";

const USAGE = `Usage: quantize.ts INPUT OUTPUT [--format ${[...SCHEMES.keys()].join("|")}]`;

async function sourceOf(file: FileHandle): Promise<ByteSource> {
  return {
    size: (await file.stat()).size,
    async read(start, length) {
      const bytes = new Uint8Array(length);
      const { bytesRead } = await file.read(bytes, 0, length, start);
      if (bytesRead < length) throw new Error("The file shrank while it was read.");
      return bytes.buffer;
    },
  };
}

/** Gives a function that appends to the part of the file that begins at `start`. */
function writerAt(file: FileHandle, start: number): (bytes: Uint8Array) => Promise<void> {
  return async (bytes) => {
    for (let done = 0; done < bytes.length;) {
      const { bytesWritten } = await file.write(bytes, done, bytes.length - done, start);
      done += bytesWritten;
      start += bytesWritten;
    }
  };
}

async function convert(source: ByteSource, output: FileHandle, scheme: Scheme): Promise<void> {
  const { tensors, metadata } = await readHeader(source);
  const partsOf = (tensor: Tensor): Part[] => scheme.partsOf(tensor) ?? [tensor];
  const { header, starts, size } = layOut(tensors.flatMap(partsOf), metadata);
  await writerAt(output, 0)(header);

  const report = new Report(tensors);
  try {
    for (const tensor of tensors) {
      const writers = partsOf(tensor).map(({ name }) => writerAt(output, starts.get(name)!));
      if (writers.length === 1) {
        for await (const data of bytesOf(source, tensor)) {
          await writers[0]!(new Uint8Array(data));
          report.advance(data.byteLength);
        }
      } else {
        for await (const { stored, values, restored } of scheme.quantize(source, tensor)) {
          for (const [at, bytes] of stored.entries()) await writers[at]!(bytes);
          report.measure(tensor, values, restored);
        }
      }
      report.endTensor(tensor);
    }
  } finally {
    report.hideBar();
  }
  report.end(source.size, size);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { format: { type: "string", default: "e4m3" }, help: { type: "boolean" } },
  });
  if (values.help) return console.log(USAGE);
  const scheme = SCHEMES.get(values.format.toLowerCase());
  if (!scheme) throw new Error(`There is no format "${values.format}". ${USAGE}`);
  if (positionals.length !== 2) throw new Error(USAGE);
  const [inputPath, outputPath] = positionals as [string, string];
  if (existsSync(outputPath)) throw new Error(`${outputPath} exists already.`);

  // A file under its final name is always whole.
  const draftPath = `${outputPath}.${process.pid}.partial`;
  process.once("exit", () => rmSync(draftPath, { force: true }));
  process.once("SIGINT", () => process.exit(130));
  const input = await open(inputPath);
  try {
    const draft = await open(draftPath, "wx");
    await convert(await sourceOf(input), draft, scheme).finally(() => draft.close());
    await rename(draftPath, outputPath);
  } finally {
    await input.close();
  }
}

await main().catch((error: Error) => {
  console.error(printable(error.message));
  process.exitCode = 1;
});
