@group(0) @binding(0) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let codes = f32_to_e4m3_x4(vec4(0.3, -1.0, 1000.0, 0.002));
  results[0] = codes;
  results[1] = bitcast<u32>(e4m3_to_f32_x4(codes).y);
  results[2] = shrink(0.3) | (shrink_scaled_bits(0x3f800000u, 0x40000000u) << 8u);
  results[3] = f64_to_f16_bits(vec2(0x9999999au, 0x3fb99999u));
  results[4] = f32_to_bf16_rs_bits(0x3f801000u, 0xffffu);
  results[5] = f32_to_f16_x4_bits(vec4(0u, 1u, 0x3f800000u, 0xc0000000u))[1];
  results[6] = bitcast<u32>(mxfp4_decode_word(0x76543210u, 128u)[7]);
  results[7] = bitcast<u32>(nvfp4_decode_block(array(0x76543210u, 0xfedcba98u), 0x40u, 0.25)[15]);
  results[8] = e2m1_set(0xffffffffu, 11u, e2m1_neg(e2m1_from_f32(-1.4))) + e2m1_word(11u);
  results[9] = select(tiny_max_code, e4m3_add(0x38u, 0x40u), e4m3_is_finite(0x7eu));
}
