/** The formats that quantizers.cuh has a kernel for. */
export const QUANTIZED = [
  "mxfp8_e4m3",
  "mxfp8_e5m2",
  "mxfp6_e3m2",
  "mxfp6_e2m3",
  "mxfp4",
  "mxint8",
  "nvfp4",
];
