# Integers; the signed ones are two's complement. `int` and `long` are read as in PyTorch.
formats:
  i2: { integerBits: 2, signed: true, aliases: [int2] }
  u2: { integerBits: 2, signed: false, aliases: [uint2] }
  i4: { integerBits: 4, signed: true, aliases: [int4] }
  u4: { integerBits: 4, signed: false, aliases: [uint4] }
  i8: { integerBits: 8, signed: true, aliases: [int8] }
  u8: { integerBits: 8, signed: false, aliases: [uint8] }
  i16: { integerBits: 16, signed: true, aliases: [int16, short] }
  u16: { integerBits: 16, signed: false, aliases: [uint16] }
  i32: { integerBits: 32, signed: true, aliases: [int32, int] }
  u32: { integerBits: 32, signed: false, aliases: [uint32] }
  i64: { integerBits: 64, signed: true, aliases: [int64, long] }
  u64: { integerBits: 64, signed: false, aliases: [uint64] }
