/** f32 arithmetic on bit patterns: nearest, ties to even, with subnormals. */
import { term } from "./smt.ts";
import { int, unsignedOf, type Bool, type Int } from "./terms.ts";

const F32_BITS = 32;
const F32_EXPONENT = 0x7f800000;

export function isFiniteF32(bits: Int): Bool {
  return bits.and(F32_EXPONENT).equals(F32_EXPONENT).not();
}

/** The operands must be finite, since no backend promises a NaN's bits. */
export function addFloats(a: Int, b: Int): Int {
  if (a.value !== undefined && b.value !== undefined) {
    const words = Uint32Array.of(Number(a.value), Number(b.value));
    const floats = new Float32Array(words.buffer);
    floats[0] = floats[0]! + floats[1]!;
    return int(words[0]!);
  }
  const text = "(fp.to_ieee_bv (fp.add RNE ((_ to_fp 8 24) $0) ((_ to_fp 8 24) $1)))";
  return unsignedOf(term(F32_BITS, text, a.bits(F32_BITS), b.bits(F32_BITS)));
}
