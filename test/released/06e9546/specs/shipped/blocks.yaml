# Block formats, whose elements share a scale. specs/blocks/ defines them.
blocks:
  - mxfp8_e4m3
  - mxfp8_e5m2
  - mxfp6_e3m2
  - mxfp6_e2m3
  - mxfp4
  - mxint8
  - nvfp4
  - gguf_mxfp4
  - gguf_q8_0
  - gguf_q4_0
