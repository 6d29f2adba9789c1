// Puts a golden program into the float state that FLOAT_STATE names, and holds it to that state.
#include <xmmintrin.h>

#include <cstdio>
#include <cstdlib>

inline void keep_float_state(bool is_start) {
  static const unsigned wanted = std::strtoul(std::getenv("FLOAT_STATE"), nullptr, 0);
  if (is_start) _mm_setcsr(wanted);
  // The low six bits only record exceptions.
  if (_mm_getcsr() >> 6 != wanted >> 6) std::fputs("the float state has changed\n", stderr), std::abort();
}

#define GOLDEN_AROUND_JOB keep_float_state
