# Number types: facts, arithmetic and packed arrays.
types:
  - format: f16
  - format: bf16

  # As in conversions, e4m3 saturates and e5m2 overflows to infinity.
  - format: e4m3
  - format: e5m2

  - format: ue4m3
  - format: ue8m0

  - format: e3m2
  - format: e2m3
  - format: e2m1

  - format: i4
  - format: u4
