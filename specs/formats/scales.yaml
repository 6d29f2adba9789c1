# Unsigned floats that scale a block of elements.
formats:
  # The microscaling scale: the powers of two from 2^-127 to 2^127.
  ue8m0:
    exponentBits: 8
    mantissaBits: 0
    nanEncoding: all-ones
    signed: false
    hasZero: false
    aliases: [float8_e8m0fnu, float8e8m0, f8_e8m0]

  # The NVFP4 scale: e4m3 without its sign.
  ue4m3:
    exponentBits: 4
    mantissaBits: 3
    nanEncoding: all-ones
    signed: false
