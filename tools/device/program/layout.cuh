// Where elements lie in the arguments and results of each form, stated apart from the headers.
#pragma once

#include "conversions.cuh"

namespace harness {

struct Layout {
  Side side;
  // Every `width` elements take `span` bits. A buffer holds whole `grain`s of bits.
  unsigned width, span, grain;

  static Layout array(Side side) { return {side, 8, 8 * side.stride, 8}; }

  static Layout function(Side side, unsigned width) {
    if (width == 0) return function({side.bits, side.padding, side.unit > 32 ? 64u : 32u, side.unit, false}, 1);
    const unsigned span = (width * side.stride + 31) / 32 * 32;
    return {side, width, span, span};
  }

  ANYWHERE unsigned offset(unsigned index) const {
    return index / width * span + ((index % width * side.stride) ^ (side.high_first ? 8 - side.stride : 0));
  }

  u64 size(u64 count) const {
    const u64 bits = count / width * span + count % width * side.stride;
    return (bits + grain - 1) / grain * grain / 8;
  }

  // An element's whole slot. The words must go on for one more.
  ANYWHERE u64 get(const unsigned* words, unsigned index) const {
    const unsigned at = offset(index);
    const u64 window = words[at / 32] | u64{words[at / 32 + 1]} << 32;
    return window >> (at % 32) & (~0ull >> (64 - side.stride));
  }

  // Writes bits `low` to `high - 1` of a code, and no others.
  void put(u8* bytes, unsigned index, u64 code, unsigned low, unsigned high) const {
    for (unsigned bit = low, at = offset(index) + low; bit < high;) {
      const unsigned room = 8 - at % 8, taken = high - bit < room ? high - bit : room;
      const unsigned mask = ((1u << taken) - 1) << (at % 8);
      bytes[at / 8] = u8((bytes[at / 8] & ~mask) | (code >> bit << (at % 8) & mask));
      bit += taken;
      at += taken;
    }
  }
};

// A function, or the array form, with its layouts.
struct Target {
  std::string name;
  Runner run;
  Layout from, to;
  // Elements for each unit of a job's count.
  unsigned per_call;
};

inline Target function_target(const Conversion& conversion, const Form& form) {
  return {conversion.name + form.suffix, form.run, Layout::function(conversion.from, form.width),
          Layout::function(conversion.to, form.width), form.width == 0 ? 1 : form.width};
}

inline Target array_target(const Conversion& conversion, Machine machine) {
  return {conversion.name + (machine == Machine::gpu ? "_launch" : "_array"), conversion.array,
          Layout::array(conversion.from), Layout::array(conversion.to), 1};
}

inline std::vector<Target> all_targets(const Conversion& conversion, Machine machine) {
  std::vector<Target> targets = {array_target(conversion, machine)};
  for (const Form& form : conversion.functions) targets.push_back(function_target(conversion, form));
  return targets;
}

// In sweep.cu.
void sweep_wide(const Conversion& conversion, Machine machine);

}  // namespace harness
