# Each <commit>.cuh.gz beside this file is the header that the commit generated from it.
conversions:
  - { from: f32, to: e4m3, width: [2, 4], scaled: true }
  - { from: e5m2, to: f32 }
types: [{ format: e4m3 }]
blocks: [gguf_q8_0]
