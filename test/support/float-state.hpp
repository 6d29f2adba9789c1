// Puts a golden program into the float state that FLOAT_STATE names, and holds it to that state.
#include <cstdio>
#include <cstdlib>

#ifdef __aarch64__
inline void set_float_state(unsigned state) { __builtin_aarch64_set_fpcr(state); }
inline unsigned float_state() { return __builtin_aarch64_get_fpcr(); }
#else
#include <xmmintrin.h>
inline void set_float_state(unsigned state) { _mm_setcsr(state); }
// The low six bits only record exceptions.
inline unsigned float_state() { return _mm_getcsr() & ~0x3fu; }
#endif

inline void keep_float_state(bool is_start) {
  static const unsigned wanted = std::strtoul(std::getenv("FLOAT_STATE"), nullptr, 0);
  if (is_start) set_float_state(wanted);
  if (float_state() != wanted) std::fputs("the float state has changed\n", stderr), std::abort();
}

#define GOLDEN_AROUND_JOB keep_float_state
