/** Checks the files of a GGUF model, and says how to decode each tensor. */
import { placeOf, readGgufHeader, type GgufHeader } from "../../common/gguf.ts";
import type { InputFile } from "../input.ts";
import { recordBands } from "./bands.ts";
import { plainItem, type OutputDtype } from "./plain.ts";
import type { Checkpoint, Item } from "./weight.ts";

export async function readGguf(
  files: readonly InputFile[],
  output: OutputDtype,
): Promise<Checkpoint> {
  const items: Item[] = [];
  let promised: unknown;
  for (const [at, file] of files.entries()) {
    try {
      const header = await readGgufHeader(file);
      checkPlace(header, at, files.length);
      promised ??= header.metadata["split.tensors.count"];
      for (const item of itemsOf(file, header, output)) items.push(item);
    } catch (error) {
      throw new Error(`${file.path}: ${(error as Error).message}`, { cause: error });
    }
  }
  if (promised !== undefined && Number(promised) !== items.length) {
    throw new Error(`The files hold ${items.length} tensors, but their headers count ${promised}.`);
  }
  return { items };
}

function checkPlace(header: GgufHeader, at: number, fileCount: number): void {
  const { place, count } = placeOf(header);
  if (place === at && count === fileCount) return;
  throw new Error(
    `Its header makes it part ${place + 1} of ${count}, but its name part ${at + 1} of ${fileCount}. ` +
      "The names of a split model end like -00001-of-00002.gguf.",
  );
}

function itemsOf(file: InputFile, header: GgufHeader, output: OutputDtype): Item[] {
  if (header.unreadable[0]) {
    const { name, id, dtype } = header.unreadable[0];
    throw new Error(`"${name}" has GGUF type ${id} (${dtype}), which cannot be read.`);
  }
  return header.tensors.map(({ records, ...placed }) => {
    const tensor = { ...placed, file };
    if (!records) return plainItem(tensor, output);
    return {
      name: tensor.name,
      shape: tensor.shape,
      storedAs: tensor.dtype,
      bands: () =>
        recordBands(tensor.count, [tensor], ([all], dst) => records.decode(all!, { dst })),
    };
  });
}
