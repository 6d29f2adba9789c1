# A tensor scale of 1 gives the one-level form.
blocks:
  - { name: nvfp4, element: e2m1, scale: ue4m3, size: 16, scaleRule: two-level }
