// Takes the dispatcher's place, so that one program runs the version of each loop that LOOPS names.
#include <cstdlib>

inline char wanted_loops() {
  static const char initial = *std::getenv("LOOPS");
  return initial;
}

#define NARROWCAST_FASTEST(avx2, sse, neon, portable) (wanted_loops() == 'a' ? avx2 : wanted_loops() == 's' ? sse : portable)
