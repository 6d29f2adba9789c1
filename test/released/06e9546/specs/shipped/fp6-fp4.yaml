# The 6- and 4-bit floats, packed densely. They have no infinity or NaN, so they saturate.
conversions:
  - { from: f32, to: [e3m2, e2m3], width: 4 }
  - { from: [e3m2, e2m3], to: f32, width: 4 }

  - { from: f32, to: e2m1, width: [2, 8] }
  - { from: e2m1, to: f32, width: [2, 8] }
  - { from: f32, to: e2m1, rounding: stochastic }
  - { from: [f64, bf16], to: e2m1 }
  - { from: e2m1, to: [f16, bf16] }
