# The 6- and 4-bit elements of the OCP microscaling formats. Every code is finite.
formats:
  # Largest value 28.
  e3m2:
    exponentBits: 3
    mantissaBits: 2
    nanEncoding: none
    aliases: [float6_e3m2fn, float6e3m2, f6_e3m2]

  # Largest value 7.5.
  e2m3:
    exponentBits: 2
    mantissaBits: 3
    nanEncoding: none
    aliases: [float6_e2m3fn, float6e2m3, f6_e2m3]

  # 0, 0.5, 1, 1.5, 2, 3, 4, 6 and their negatives.
  e2m1:
    exponentBits: 2
    mantissaBits: 1
    nanEncoding: none
    aliases: [float4_e2m1fn, float4_e2m1fn_x2, float4e2m1, f4]
