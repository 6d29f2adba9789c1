# The blocks of GGUF files.
blocks:
  - name: gguf_mxfp4
    element: e2m1
    scale: ue8m0
    size: 32
    scaleRule: floor
    rounding: nearest-zero
    negativeZero: false
    layout: interleaved
    packing: halves

  - name: gguf_q8_0
    element: i8
    scale: f16
    size: 32
    scaleRule: amax
    rounding: nearest-away
    layout: interleaved

  - name: gguf_q4_0
    element: i4
    scale: f16
    size: 32
    scaleRule: signed-max
    rounding: half-ulp-truncate
    layout: interleaved
    packing: halves

  # Eight runs of 32 values, each with a 6-bit scale and a 6-bit minimum.
  - name: gguf_q4_k
    record: { values: 256, bytes: 144 }
    fields:
      j: i / 32
      k: j / 4
      d: f16(bits(0, 0, 16))
      dmin: f16(bits(2, 0, 16))
      s: bits(4 + j + 4*k, 0, 4) + 16 * bits(4 + j%4, 4 + 2*k, 2)
      m: bits(8 + j, 4*k, 4) + 16 * bits(8 + j%4, 4 + 2*k, 2)
      q: bits(16 + 32*(j/2) + i%32, 4*(j%2), 4)
    value: d*s*q - dmin*m

  # Sixteen runs of 16 values, each with a signed scale. A code's top two bits lie apart.
  - name: gguf_q6_k
    record: { values: 256, bytes: 210 }
    fields:
      d: f16(bits(208, 0, 16))
      s: i8(bits(192 + i/16, 0, 8))
      low: bits(64*(i/128) + i%64, 4*(i/64%2), 4)
      high: bits(128 + 32*(i/128) + i%32, 2*(i/32%4), 2)
      q: low + 16*high
    value: d*s*(q - 32)

  - name: gguf_iq4_nl
    record: { values: 32, bytes: 18 }
    tables:
      levels: [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113]
    fields:
      d: f16(bits(0, 0, 16))
      q: bits(2 + i%16, 4*(i/16), 4)
    value: d * levels[q]
