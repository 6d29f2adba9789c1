/** Runs a call on arrays that lie in a WebAssembly memory, whose other bytes must not change. */
import { bytesOf } from "./modules.ts";
import { noise } from "./random.ts";

const PAGE_BYTES = 0x10000;
/** More than a block's kernels borrow, so that arrays beyond it are used where they lie. */
const SPARE_BYTES = 4 * PAGE_BYTES;
/** Generated code may find the global gone. */
const { Memory } = WebAssembly;

type ViewClass = new (buffer: ArrayBuffer, start: number, length: number) => ArrayBufferView;

/** One memory serves every call, since each reserves gigabytes of addresses. */
let memory: WebAssembly.Memory | undefined;
let background = new Uint8Array();
let calls = 0;

function memoryOf(bytes: number): Uint8Array<ArrayBuffer> {
  memory ??= new Memory({ initial: 1 });
  const missing = bytes - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  if (background.length !== memory.buffer.byteLength) background = noise(memory.buffer.byteLength);
  const heap = new Uint8Array(memory.buffer);
  heap.set(background);
  return heap;
}

/**
 * Hands `call` copies of the typed arrays, and gives the outputs' bytes. The arrays take turns to end
 * with the memory, where reaching beyond them traps, and now and then they start at its first byte.
 */
export function runResident(
  label: string,
  inputs: readonly ArrayBufferView[],
  outputs: readonly ArrayBufferView[],
  call: (inputs: ArrayBufferView[], outputs: ArrayBufferView[], memory: object) => void,
): Uint8Array[] {
  const arrays = [...inputs, ...outputs];
  const total = arrays.reduce((sum, { byteLength }) => sum + byteLength + 4, 0);
  const heap = memoryOf(SPARE_BYTES + total);
  const turn = calls++ % (arrays.length + 1);
  let end = turn === arrays.length ? total : heap.length;
  const views = [...arrays];
  for (const step of arrays.keys()) {
    const at = (turn + step) % arrays.length;
    const array = arrays[at] as Uint8Array;
    end -= array.byteLength + (end % array.BYTES_PER_ELEMENT);
    heap.set(bytesOf(array), end);
    views[at] = new (array.constructor as ViewClass)(heap.buffer, end, array.length);
  }

  const expected = heap.slice();
  const written = views.slice(inputs.length);
  call(views.slice(0, inputs.length), written, memory!);
  for (const view of written) expected.set(bytesOf(view), view.byteOffset);
  if (Buffer.compare(heap, expected) !== 0) throw new Error(`${label} changed memory outside dst`);
  return written.map((view) => bytesOf(view).slice());
}
