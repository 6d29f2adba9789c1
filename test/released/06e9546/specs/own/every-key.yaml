version: 1
formats:
  e3m3: &shape { exponentBits: 3, mantissaBits: 3, nanEncoding: all-ones, aliases: [seven] }
  bare: { <<: *shape, aliases: plain, signed: false, hasZero: false, bias: -2, paddingBits: 1 }
  p4: { exponentBits: 4, mantissaBits: 3, nanEncoding: p3109, bias: 8 }
  i6: { integerBits: 6, signed: true }
conversions:
  - { from: f32, to: seven, name: shrink, width: [2, 5], scaled: true }
  - { from: e3m3, to: f32, name: grow }
  - { from: f64, to: bare, via: f32, outside: clamp, nan: { positive: 0x7e, negative: 0 } }
  - { from: f16, to: p4, rounding: [to-odd, round_toward_zero], overflow: saturate-propagate }
  - { from: bf16, to: i6, rounding: stochastic, randomBits: 5, overflow: wrap, name: dither }
  - { from: i4, to: e3m3, packing: { from: high-first, to: dense }, nan: payload-quiet }
types:
  - { format: e3m3, name: tiny, rounding: toward-zero, overflow: ieee, nan: keep-sign }
  - { format: i6, name: int6, packing: padded }
blocks:
  - { extends: mxfp4, name: weights, scaleRule: rceil, rounding: stochastic, randomBits: 8 }
  - { extends: nvfp4, name: joined, layout: interleaved, packing: high-first, negativeZero: false }
  - { name: fixed, element: i6, fractionBits: 4, scale: f16, size: 24, scaleRule: even }
  - { name: sizes, element: ue4m3, scale: f32, scaleRule: amax, outside: clamp, overflow: satfinite }
