/**
 * Hand-written WGSL for one run's share of a dot product. Each takes the scale out of the sum, as an
 * expert would. They read `first` and `second`, the format's tensors, and `xs` from `x` on.
 */

const QUADS = [0, 1, 2, 3, 4, 5, 6, 7];
const each = (count: number, line: (at: number) => string): string =>
  QUADS.slice(0, count).map(line).join("\n");

const SHARED = /* wgsl */ `
const NIBBLES = vec4(0u, 4u, 8u, 12u);

fn floats(codes: vec4<u32>) -> vec4<f32> { return vec4<f32>(vec4<i32>(codes)); }
// Masked where they lie and then scaled, the low bits of four bytes need no shifts.
fn low_bits(word: u32, mask: u32) -> vec4<f32> {
  return floats(vec4(word) & (mask * vec4(1u, 0x100u, 0x10000u, 0x1000000u))) * vec4(1f, 0x1p-8f, 0x1p-16f, 0x1p-24f);
}
fn signed_bytes(word: u32) -> vec4<f32> { return floats((word * vec4(0x1000000u, 0x10000u, 0x100u, 1u)) & vec4(0xff000000u)) * 0x1p-24f; }
fn joined(low: u32, high: u32, is_odd: bool) -> u32 { return select(low, (low >> 16u) | (high << 16u), is_odd); }

// Twice an fp4's value: its size is a nibble of a constant.
fn doubled_fp4(codes: vec4<u32>) -> vec4<f32> {
  let size = floats((vec4(0xc8643210u) >> ((codes & vec4(7u)) << vec4(2u))) & vec4(15u));
  return bitcast<vec4<f32>>(bitcast<vec4<u32>>(size) | ((codes & vec4(8u)) << vec4(28u)));
}

fn fp4_dot(word: u32, x: u32) -> f32 {
  return dot(doubled_fp4(vec4(word) >> NIBBLES), xs[x]) + dot(doubled_fp4(vec4(word) >> (NIBBLES + 16u)), xs[x + 1u]);
}
`;

/** The words `<name>0` and on of bytes that start at a multiple of two. */
function halfAligned(name: string, half: string, count: number): string {
  return `let ${name}_at = (${half}) / 2u;
let ${name}_is_odd = (${half}) % 2u == 1u;
${each(count, (at) => `let ${name}_w${at} = first[${name}_at + ${at}u];`)}
let ${name}_w${count} = first[${name}_at + ${count}u];
${each(count, (at) => `let ${name}${at} = joined(${name}_w${at}, ${name}_w${at + 1}, ${name}_is_odd);`)}`;
}

/** A block of an f16 and then `count` words: the scale shares a word with the codes, or with the block before. */
function afterScale(count: number): string {
  return `let at = number * ${2 * count + 1}u / 2u;
let is_odd = number % 2u == 1u;
${each(count, (at) => `let w${at} = first[at + ${at}u];`)}
let w${count} = first[at + ${count}u];
let d = unpack2x16float(w0 >> select(0u, 16u, is_odd)).x;
${each(count, (at) => `let q${at} = select((w${at} >> 16u) | (w${at + 1} << 16u), w${at + 1}, is_odd);`)}`;
}

const BODIES: Record<string, string> = {
  gguf_q4_0: `${afterScale(4)}
var sum = 0f;
${each(8, (at) => `sum += dot(low_bits(q${at % 4}${at < 4 ? "" : " >> 4u"}, 15u) - 8f, xs[x + ${at}u]);`)}
return d * sum;`,

  gguf_q8_0: `${afterScale(8)}
var sum = 0f;
${each(8, (at) => `sum += dot(signed_bytes(q${at}), xs[x + ${at}u]);`)}
return d * sum;`,

  gguf_q4_k: `let at = number / 8u * 36u;
let j = number % 8u;
let steps = unpack2x16float(first[at]);
let tops = vec2(first[at + 1u], first[at + 2u]) >> vec2(j % 4u * 8u);
let lows = vec2(first[at + 3u]) >> (j % 4u * 8u + vec2(0u, 4u));
let small = select((lows & vec2(15u)) | ((tops >> vec2(2u)) & vec2(48u)), tops & vec2(63u), j < 4u);
let scales = steps * vec2<f32>(vec2<i32>(small));
let shift = j % 2u * 4u;
var sum = 0f;
${each(8, (at) => `sum += dot(scales.x * low_bits(first[at + j / 2u * 8u + ${at + 4}u] >> shift, 15u) - scales.y, xs[x + ${at}u]);`)}
return sum;`,

  gguf_q6_k: `let half = number / 8u * 105u;
let j = number % 8u;
${halfAligned("low", "half + j / 4u * 32u + j % 2u * 16u", 8)}
${halfAligned("high", "half + 64u + j / 4u * 16u", 8)}
let scales = signed_bytes(first[(half + 96u + j) / 2u] >> ((half + j) % 2u * 16u)).xy;
let d = unpack2x16float(first[(half + 104u) / 2u] >> (half % 2u * 16u)).x;
var sums = vec2(0f);
${each(8, (at) => `let q${at} = ((low${at} >> (j / 2u % 2u * 4u)) & 0x0f0f0f0fu) | (((high${at} >> (j % 4u * 2u)) & 0x03030303u) << 4u);`)}
${each(8, (at) => `sums[${at >> 2}] += dot(low_bits(q${at}, 63u) - 32f, xs[x + ${at}u]);`)}
return d * dot(scales, sums);`,

  mxfp4: `let code = (first[number / 4u] >> (number % 4u * 8u)) & 255u;
var sum = 0f;
${each(4, (at) => `sum += fp4_dot(second[4u * number + ${at}u], x + ${2 * at}u);`)}
return sum * 0.5 * bitcast<f32>(code << 23u);`,

  nvfp4: `let codes = first[number / 2u] >> (number % 2u * 16u);
let scales = unpack2x16float(((codes & 0x7fu) << 7u) | ((codes & 0x7f00u) << 15u));
var sums = vec2(0f);
${each(4, (at) => `sums[${at >> 1}] += fp4_dot(second[4u * number + ${at}u], x + ${2 * at}u);`)}
return dot(sums, scales) * (128f * TENSOR_SCALE);`,

  bnb_nf4: `const LEVELS = array<f32, 16>(
  -1.0, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0.0,
  0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1.0);
var levels = LEVELS;
var sum = 0f;
${each(4, (at) => `let w${at} = first[4u * number + ${at}u];`)}
${each(8, (at) => `let q${at} = (vec4(w${at >> 1}) >> (vec4(4u, 0u, 12u, 8u) + ${16 * (at % 2)}u)) & vec4(15u);`)}
${each(8, (at) => `sum += dot(vec4(levels[q${at}.x], levels[q${at}.y], levels[q${at}.z], levels[q${at}.w]), xs[x + ${at}u]);`)}
return sum * bitcast<f32>(second[number / 2u]);`,
};

export const MATVEC_FORMATS = Object.keys(BODIES);

const SIGNATURE = "fn run_dot(row: u32, run: u32, number: u32, x: u32) -> f32";

export function byHand(format: string): string {
  return `${SHARED}\n${SIGNATURE} {\n${BODIES[format]}\n}`;
}

/** The same function, on what `call` reads. */
export function byReader(reader: string, call: string): string {
  const products = QUADS.map((at) => `dot(weights[${at}], xs[x + ${at}u])`).join(" + ");
  return `${reader}\n${SIGNATURE} {\nlet weights = ${call};\nreturn ${products};\n}`;
}
