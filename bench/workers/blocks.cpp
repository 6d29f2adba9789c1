// One C++ contestant on block formats: ours, or with TIME_COPY a copy of the f32 values.
#include "cuda/timed.cuh"
#include "serve.hpp"

// Calls a function of any layout. Scales that lie apart come before the elements.
template <typename Block, typename Byte, typename Call>
void with_stored(Byte* stored, Count count, Call call) {
  if constexpr (Block::is_interleaved) call(stored);
  else call(stored, stored + count / Block::size * Block::scale_bytes);
}

// Passes a tensor scale of 1 to a function that takes one.
template <typename Function, typename... Arguments>
void call_scaled(Function function, Arguments... arguments) {
  if constexpr (std::is_invocable_v<Function, Arguments...>) function(arguments...);
  else function(arguments..., 1.0f);
}

template <typename Block, auto Quantize>
void quantize(const void* src, void* dst, Count count) {
  with_stored<Block>(static_cast<unsigned char*>(dst), count, [&](auto... stored) {
    call_scaled(Quantize, static_cast<const float*>(src), stored..., count);
  });
}

template <typename Block, auto Dequantize>
void dequantize(const void* src, void* dst, Count count) {
  with_stored<Block>(static_cast<const unsigned char*>(src), count, [&](auto... stored) {
    call_scaled(Dequantize, stored..., static_cast<float*>(dst), count);
  });
}

#ifdef TIME_COPY
#define TIMED(name, direction) \
  {#name "_" #direction, [](const void* src, void* dst, Count count) { std::memcpy(dst, src, 4 * count); }},
#else
#define TIMED(name, direction) \
  {#name "_" #direction, direction<name##_block, name##_##direction<value_format::f32>>},
#endif
#define TASK(name) TIMED(name, quantize) TIMED(name, dequantize)

int main() {
  using namespace narrowcast;
  serve({
#include "tasks.inc"
  });
}
