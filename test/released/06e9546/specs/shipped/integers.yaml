# Saturating packs of accumulators, and integers to and from floats.
conversions:
  - { from: i32, to: [i8, u8, i4, u4], width: [1, 2, 4, 8] }
  - { from: i32, to: [i2, u2], width: [1, 2, 4, 8, 16] }

  - { from: f32, to: [i8, u8, i4] }
  - { from: [i8, u8, i4], to: f32 }
  - { from: [i8, i4], to: f16 }
  - { from: i32, to: bf16 }
  - { from: i64, to: f32 }
