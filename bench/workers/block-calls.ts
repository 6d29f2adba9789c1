/** Calls a TypeScript block function of any format, on tensors that share one buffer. */
import { camelCase } from "../../generator/model/names.ts";

export type Direction = "quantize" | "dequantize";
export type BlockFunction = (input: unknown, options: object) => unknown;

export interface Layout {
  readonly name: string;
  /** The generated files that have it. */
  readonly stem: string;
  readonly tensors: readonly { key: string; start: number; end: number }[];
  /** Absent for a record format. */
  readonly matrix?: { rows: number; cols: number } | undefined;
  /** If so, it is 1. */
  readonly hasTensorScale: boolean;
}

/** `more` are further options. */
export function blockCall(
  exports: Readonly<Record<string, BlockFunction>>,
  { name, tensors, matrix, hasTensorScale }: Layout,
  direction: Direction,
  { values, bytes }: { values: Float32Array; bytes: Uint8Array },
  more: object = {},
): () => void {
  const call = exports[camelCase(`${name}_${direction}`)]!;
  const scale = hasTensorScale ? { tensorScale: 1 } : {};
  const parts = Object.fromEntries(tensors.map((t) => [t.key, bytes.subarray(t.start, t.end)]));
  const stored = matrix ? parts : tensors.length > 1 ? { ...parts, ...scale } : bytes;
  if (direction === "dequantize") {
    const options = { ...(matrix && { ...matrix, ...scale }), dst: values, ...more };
    return () => call(stored, options);
  }
  const options = { ...matrix, ...scale, dst: stored, ...more };
  return () => call(values, options);
}
