# The OCP Microscaling formats: 32 elements share a power of two.
blocks:
  - { name: mxfp8_e4m3, element: e4m3, scale: ue8m0, size: 32, scaleRule: floor }
  - { name: mxfp8_e5m2, extends: mxfp8_e4m3, element: e5m2 }
  - { name: mxfp6_e3m2, extends: mxfp8_e4m3, element: e3m2 }
  - { name: mxfp6_e2m3, extends: mxfp8_e4m3, element: e2m3 }
  - { name: mxfp4, extends: mxfp8_e4m3, element: e2m1 }
  - { name: mxint8, extends: mxfp8_e4m3, element: i8, fractionBits: 6 }
