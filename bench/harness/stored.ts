/** Seeded tensors with ordinary scales, for the formats that have no quantiser. */
import type { Format } from "../../generator/model/format.ts";
import type { Wording } from "../../generator/model/formula/formula.ts";
import { noise, randomWords } from "../../templates/golden/support/random.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { codesOf } from "./data.ts";
import type { Subject } from "./subjects.ts";

type Decode = (bytes: Uint8Array) => Float32Array;

/** Where the largest magnitude of a record must lie. */
const ORDINARY = { least: 2 ** -5, most: 2 ** 3 };
const MOST_DRAWS = 200;

/** Scales lie anywhere in a record, so random ones are drawn until enough decode to ordinary values. */
function ordinaryRecords({ formula, shape, layout }: Subject, decode: Decode): Uint8Array {
  const bytes = new Uint8Array(layout.tensors[0]!.end);
  const size = bytes.length / shape.rows;
  let kept = 0;
  for (let seed = 0; seed < MOST_DRAWS; seed++) {
    const drawn = bytesOf(randomWords(seed, 0, bytes.length / 4));
    const values = decode(drawn);
    for (let row = 0; row < shape.rows; row++) {
      let largest = 0;
      for (let at = row * shape.cols; at < (row + 1) * shape.cols; at++)
        largest = Math.max(largest, Math.abs(values[at]!));
      if (!(largest >= ORDINARY.least && largest <= ORDINARY.most)) continue;
      bytes.set(drawn.subarray(row * size, (row + 1) * size), kept * size);
      if (++kept === shape.rows) return bytes;
    }
  }
  throw new Error(`Too few random records of ${formula.name} have ordinary values`);
}

function scales(format: Format, count: number): Uint8Array {
  const values = Float64Array.from(randomWords(1, 0, count), (word) => (1 + word / 2 ** 32) / 100);
  return codesOf(format, "padded", values);
}

/** Groups are in order, unless the format is for reordered columns. */
function groupIndices({ formula, shape: { cols } }: Subject): Uint8Array {
  const group = Number((formula.source as Wording).params["group"]);
  const stride = formula.name.includes("actorder") ? 389 : 1;
  return bytesOf(new Int32Array(cols).map((_, c) => ((c * stride) % cols) / group));
}

export function seededTensors(subject: Subject, decode: Decode): Uint8Array {
  const { formula, layout } = subject;
  if (!layout.matrix) return ordinaryRecords(subject, decode);
  const bytes = new Uint8Array(layout.tensors.at(-1)!.end);
  for (const [at, { key, start, end }] of layout.tensors.entries()) {
    const { format, stride } = formula.tensors[at]!;
    if (key.endsWith("g_idx")) bytes.set(groupIndices(subject), start);
    else if (format.kind === "float")
      bytes.set(scales(format, (8 * (end - start)) / stride), start);
    else bytes.set(noise(end - start), start);
  }
  return bytes;
}
