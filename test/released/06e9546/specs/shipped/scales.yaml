# Block scales. Rounding a scale up keeps the block's largest element in range.
conversions:
  - { from: f32, to: ue8m0, rounding: [nearest-even, toward-zero, toward-positive] }
  - { from: ue8m0, to: [f32, bf16] }

  - { from: f32, to: ue4m3 }
  - { from: ue4m3, to: f32 }
