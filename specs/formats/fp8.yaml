# 8-bit floats.
formats:
  # OCP E4M3, as in CUDA and safetensors: no infinity, largest value 448.
  e4m3:
    exponentBits: 4
    mantissaBits: 3
    nanEncoding: all-ones
    aliases: [e4m3fn, float8_e4m3fn, float8e4m3fn, f8_e4m3]

  # OCP E5M2: the top half of an f16.
  e5m2:
    exponentBits: 5
    mantissaBits: 2
    nanEncoding: ieee
    aliases: [float8_e5m2, float8e5m2, f8_e5m2]

  # The fnuz formats are finite, with one NaN and an unsigned zero.
  e4m3fnuz:
    exponentBits: 4
    mantissaBits: 3
    nanEncoding: negative-zero
    bias: 8
    aliases: [float8_e4m3fnuz, float8e4m3fnuz, f8_e4m3fnuz]

  # Largest value 57344, as e5m2, with one more binade at the bottom.
  e5m2fnuz:
    exponentBits: 5
    mantissaBits: 2
    nanEncoding: negative-zero
    bias: 16
    aliases: [float8_e5m2fnuz, float8e5m2fnuz, f8_e5m2fnuz]

  # e4m3fnuz moved down by three binades: largest value 30.
  e4m3b11fnuz:
    exponentBits: 4
    mantissaBits: 3
    nanEncoding: negative-zero
    bias: 11
    aliases: [float8_e4m3b11fnuz]

  # With infinities, largest value 240. This, not e4m3, is ml_dtypes' float8_e4m3.
  e4m3ieee:
    exponentBits: 4
    mantissaBits: 3
    nanEncoding: ieee
    aliases: [float8_e4m3]

  # With infinities, largest value 15.5.
  e3m4:
    exponentBits: 3
    mantissaBits: 4
    nanEncoding: ieee
    aliases: [float8_e3m4]
