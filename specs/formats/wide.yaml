# Floats of 16 bits and more.
formats:
  # IEEE 754 binary64.
  f64:
    exponentBits: 11
    mantissaBits: 52
    nanEncoding: ieee
    aliases: [float64, double, fp64]

  # IEEE 754 binary32. `float` is read as in C, PyTorch and ONNX.
  f32:
    exponentBits: 8
    mantissaBits: 23
    nanEncoding: ieee
    aliases: [float32, float, fp32]

  # NVIDIA's TensorFloat-32: f16's precision, laid out as an f32.
  tf32:
    exponentBits: 8
    mantissaBits: 10
    nanEncoding: ieee
    paddingBits: 13
    aliases: [tfloat32]

  # IEEE 754 binary16.
  f16:
    exponentBits: 5
    mantissaBits: 10
    nanEncoding: ieee
    aliases: [float16, half, fp16]

  # The top half of an f32.
  bf16:
    exponentBits: 8
    mantissaBits: 7
    nanEncoding: ieee
    aliases: [bfloat16]
