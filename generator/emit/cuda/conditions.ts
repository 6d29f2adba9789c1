/** The builds that have a declaration, and the macro that says so. */
export const CONDITIONS = {
  host: { text: "!defined(__CUDACC_RTC__)" },
  launch: { text: "(defined(__CUDACC__) || defined(__HIP__)) && !defined(__CUDACC_RTC__)" },
  device: { text: "defined(__CUDACC__) || defined(__HIP__)" },
  hip: { text: "defined(__HIP__)" },
  amd: { text: "defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)" },
  notAmd: { text: "!defined(__HIP__) && !defined(__HIP_PLATFORM_AMD__)" },
  instructions: { text: "NARROWCAST_ISA > 0", macro: "NARROWCAST_ISA" },
  x86: { text: "defined(NARROWCAST_X86)", macro: "NARROWCAST_X86" },
  neon: { text: "defined(NARROWCAST_NEON)", macro: "NARROWCAST_NEON" },
  simd: { text: "defined(NARROWCAST_X86) || defined(NARROWCAST_NEON)", macro: "NARROWCAST_X86" },
} as const;

export type Condition = keyof typeof CONDITIONS;
