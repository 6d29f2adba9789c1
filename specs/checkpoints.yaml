# Formats of downloaded models that are given as fields and a formula. specs/blocks/ defines them.
blocks:
  - gguf_q4_k
  - gguf_q6_k
  - gguf_iq4_nl
  - awq_int4
  - fp8_block128
