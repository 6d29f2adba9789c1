# The 16-bit floats and tf32.
conversions:
  - { from: f32, to: [f16, bf16], width: [2, 4] }
  - { from: [f16, bf16], to: f32, width: [2, 4] }
  - { from: f32, to: [f16, bf16], overflow: saturate }
  - { from: f32, to: [f16, bf16], rounding: [toward-zero, stochastic] }
  - { from: f32, to: f16, rounding: [toward-positive, toward-negative] }

  # One rounding from a JavaScript number or a double.
  - { from: f64, to: [f16, bf16] }
  - { from: f16, to: f64 }

  - { from: f16, to: bf16 }
  - { from: bf16, to: f16 }

  # Tensor cores take tf32; nearest-away is PTX's cvt.rna.
  - { from: f32, to: tf32, rounding: [nearest-even, nearest-away] }
  - { from: tf32, to: f32 }
