/** How a kernel's 16-bit values lie in the words of its buffers. */
import { wordIndexProgram } from "../../algorithms/element.ts";
import { readProgram } from "../../algorithms/packed.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { BINARY16 } from "../../model/format.ts";
import { storageOf } from "../../model/storage.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { packing } from "../packing.ts";

/** For the templates that read and write values. `convert` widens or narrows one. */
export function halvesContext(convert: string): object {
  const storage = storageOf(BINARY16, "padded");
  const [word] = printWgsl(wordIndexProgram(storage, "first")).results;
  const place = { index: "index", unitBits: WORD_BITS, units: [`load_src(${word})`] };
  return {
    word,
    read: printWgsl(readProgram(storage, place)),
    pair: packing(printWgsl, storage, ["even_value", `${convert}(bits)`], WORD_BITS)[0],
  };
}
