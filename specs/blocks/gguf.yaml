# The blocks of GGUF files: each scale is followed by its elements.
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
