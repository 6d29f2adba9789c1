# e4m3 with a scale for each tile. Despite its name, weight_scale_inv multiplies.
blocks:
  - name: fp8_block128
    params: { group: 128, scale: f32 }
    tensors:
      weight: e4m3[rows][cols]
      weight_scale_inv: scale[ceilDiv(rows, group)][ceilDiv(cols, group)]
    fields:
      q: weight[r][c]
      d: weight_scale_inv[r / group][c / group]
    value: q * d
    quantize:
      over: { rows: group, cols: group }
      where:
        fitted: scale(amax(x) / 448)
      store:
        d: when(fitted == 0, pow2(-23), fitted)
        q: scale(x / d)
