/** What the cases of all block formats share. */
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32, type Format } from "../../model/format.ts";
import { decode, referenceCast } from "../../reference/index.ts";
import { toNumber } from "../../reference/numbers.ts";

export interface StoredCase {
  readonly direction: "quantize" | "dequantize";
  readonly format: string;
  readonly values: Uint8Array;
  readonly stored: readonly Uint8Array[];
}

/** f32 bit patterns as an array of another format holds them. */
function valuesAs(format: Format, bits: ArrayLike<number>): Uint32Array | Uint16Array {
  if (format === BINARY32) return Uint32Array.from(bits);
  const cast = defaultCast(BINARY32, format);
  return Uint16Array.from(bits, (each) => Number(referenceCast(cast, BigInt(each))));
}

export function resultsAs(format: Format, bits: ArrayLike<number>): Uint8Array {
  return new Uint8Array(valuesAs(format, bits).buffer);
}

/** With the numbers that the rounded inputs stand for. */
export function inputsAs(
  format: Format,
  inputs: Float32Array,
): { bytes: Uint8Array; values: number[] } {
  const codes = valuesAs(format, new Uint32Array(inputs.slice().buffer));
  const values = Array.from(codes, (code) => toNumber(decode(format, BigInt(code))));
  return { bytes: new Uint8Array(codes.buffer), values };
}
