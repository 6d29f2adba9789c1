/** Calls into a generated TypeScript or JavaScript module. */
import { join } from "node:path";
import type { Files, Named, Unit } from "./suite.ts";

/** A target whose name is both its folder and its files' extension. */
export type Script = "ts" | "js";
export type Exports = Record<string, (...args: unknown[]) => unknown>;
type Entries = Record<number, number | bigint> & ArrayBufferView & { readonly length: number };

export const ARRAY_TYPES = {
  f32: Float32Array,
  f64: Float64Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
};

let imports = 0;

/** A new instance of the file, which has not yet looked for WebAssembly. */
export function importFresh(
  { folder, stem }: Pick<Files, "folder" | "stem">,
  script: Script = "ts",
): Promise<Exports> {
  return import(
    /* @vite-ignore */ `${join(folder, script, `${stem}.${script}`)}?instance=${imports++}`
  );
}

export function symbol({ name }: Named, suffix: string): string {
  const camel = (text: string): string =>
    text.replace(/_+(.)/g, (_, letter: string) => letter.toUpperCase());
  return camel(name) + camel(suffix);
}

export function entriesOf(bytes: Uint8Array<ArrayBuffer>, unit: Unit): Entries {
  const Type = ARRAY_TYPES[unit];
  return new Type(bytes.buffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
