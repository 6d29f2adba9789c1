// PTX instructions, played by NVIDIA's own host code and the processor's floating-point unit. This
// shares nothing with the generator's table. Where PTX promises little, the result is unhelpful.
#include "instructions.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <map>
#include <sstream>
#include <vector>

namespace emulator {

// threads.hpp has a dim3 of its own, so it cannot meet NVIDIA's headers.
[[noreturn]] void fail(const char* reason);

namespace {

// Holds every value of every type, the 64-bit integers too.
using Real = long double;

enum class Rounding { even, away, zero, down, up };

struct Mode {
  Rounding rounding = Rounding::even;
  bool saturates = false;
  bool is_from_f64 = false;
};

struct Type {
  // In a pair, too: a 6-bit code has a byte.
  unsigned bits;
  std::function<Real(Bits)> value;
  std::function<Bits(Real, Mode)> code;
};

template <typename To, typename From>
To as(From from) {
  To to{};
  std::memcpy(static_cast<void*>(&to), &from, std::min(sizeof to, sizeof from));
  return to;
}

Bits low(Bits bits, unsigned count) { return count < 64 ? bits & ((1ull << count) - 1) : bits; }

// The volatile copies keep the compiler from moving the work out of the mode.
template <typename Compute>
auto under(Rounding rounding, Real value, Compute compute) {
  if (rounding == Rounding::away) fail("only tf32 rounds ties away");
  const int directions[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(directions[static_cast<int>(rounding)]);
  volatile Real operand = value;
  volatile auto result = compute(operand);
  std::fesetround(FE_TONEAREST);
  return result;
}

template <typename Float>
Float rounded(Real value, Rounding rounding) {
  if (static_cast<Float>(value) == value) return value;
  return under(rounding, value, [](Real operand) { return static_cast<Float>(operand); });
}

// A narrower format rounds this as it would the value itself.
float to_odd(Real value) {
  const float cut = rounded<float>(value, Rounding::zero);
  return cut == value || std::isnan(cut) ? cut : as<float>(as<unsigned>(cut) | 1u);
}

Type integer(unsigned bits, bool is_signed) {
  const Real least = is_signed ? -std::ldexp(1.0L, bits - 1) : 0;
  const Real most = std::ldexp(1.0L, bits - is_signed) - 1;
  return {
      bits,
      [=](Bits code) { return low(code, bits) > most ? low(code, bits) + 2 * least : Real(low(code, bits)); },
      [=](Real value, Mode mode) -> Bits {
        if (std::isnan(value)) return mode.is_from_f64 || bits == 64 ? 1ull << (bits - 1) : 0;
        const Real whole = std::clamp(under(mode.rounding, value, rintl), least, most);
        return whole < 0 ? static_cast<long long>(whole) : static_cast<Bits>(whole);
      },
  };
}

// `converters` go by Rounding. A NaN from f64 keeps its sign and some payload.
template <typename Half>
Type half(float (*widen)(Half), std::vector<Half (*)(float)> converters, Bits infinity) {
  return {
      16,
      [=](Bits code) { return widen(as<Half>(code)); },
      [=](Real value, Mode mode) -> Bits {
        if (std::isnan(value) && mode.is_from_f64) return Bits{std::signbit(value)} << 15 | infinity | 0x41;
        const Bits code = as<unsigned short>(converters[static_cast<int>(mode.rounding)](to_odd(value)));
        return code - (mode.saturates && low(code, 15) == infinity);
      },
  };
}

// `bits` is the code's own width.
template <typename Widen, typename Narrow>
Type minifloat(unsigned bits, Widen widen, Narrow narrow) {
  return {
      bits == 6 ? 8 : bits,
      [=](Bits code) {
        if (code >> bits) fail("the spare bits of a 6-bit code must be zero");
        return __half2float(widen(code));
      },
      [=](Real value, Mode mode) -> Bits {
        if (!mode.saturates || mode.rounding != Rounding::even) fail("minifloats need .rn.satfinite");
        return narrow(to_odd(value));
      },
  };
}

Type fp8(__nv_fp8_interpretation_t kind) {
  return minifloat(8, [=](Bits code) { return __nv_cvt_fp8_to_halfraw(code, kind); },
                   [=](float value) { return __nv_cvt_float_to_fp8(value, __NV_SATFINITE, kind); });
}

Type fp6(__nv_fp6_interpretation_t kind) {
  return minifloat(6, [=](Bits code) { return __nv_cvt_fp6_to_halfraw(code, kind); },
                   [=](float value) { return __nv_cvt_float_to_fp6(value, kind, cudaRoundNearest); });
}

std::map<std::string, Type> all_types() {
  std::map<std::string, Type> types = {
      {"f64",
       {64, as<double, Bits>, [](Real value, Mode mode) { return as<Bits>(rounded<double>(value, mode.rounding)); }}},
      {"f32",
       {32, as<float, Bits>,
        [](Real value, Mode mode) -> Bits {
          return std::isnan(value) && !mode.is_from_f64 ? 0x7fffffff : as<unsigned>(rounded<float>(value, mode.rounding));
        }}},
      {"f16", half<__half>(__half2float, {__float2half_rn, nullptr, __float2half_rz, __float2half_rd, __float2half_ru}, 0x7c00)},
      {"bf16",
       half<__nv_bfloat16>(__bfloat162float,
                           {__float2bfloat16_rn, nullptr, __float2bfloat16_rz, __float2bfloat16_rd, __float2bfloat16_ru}, 0x7f80)},
      {"e4m3", fp8(__NV_E4M3)},
      {"e5m2", fp8(__NV_E5M2)},
      {"e3m2", fp6(__NV_E3M2)},
      {"e2m3", fp6(__NV_E2M3)},
      {"e2m1", minifloat(4, [](Bits code) { return __nv_cvt_fp4_to_halfraw(code, __NV_E2M1); },
                         [](float value) { return __nv_cvt_float_to_fp4(value, __NV_E2M1, cudaRoundNearest); })},
      {"ue8m0",
       {8, [](Bits code) { return __bfloat162float(__nv_cvt_e8m0_to_bf16raw(code)); },
        [](Real value, Mode mode) -> Bits {
          return __nv_cvt_float_to_e8m0(to_odd(value), mode.saturates ? __NV_SATFINITE : __NV_NOSAT,
                                        mode.rounding == Rounding::zero ? cudaRoundZero : cudaRoundPosInf);
        }}},
  };
  for (const unsigned bits : {2, 4, 8, 16, 32, 64}) {
    types["s" + std::to_string(bits)] = integer(bits, true);
    types["u" + std::to_string(bits)] = integer(bits, false);
  }
  return types;
}

template <typename Value>
const Value& look_up(const std::map<std::string, Value>& known, const std::string& name) {
  if (!known.count(name)) fail(("no instruction is known with ." + name).c_str());
  return known.at(name);
}

const Type& type_named(const std::string& name) {
  static const auto types = all_types();
  return look_up(types, name);
}

Mode mode_of(const std::vector<std::string>& modifiers) {
  static const std::map<std::string, Rounding> roundings = {
      {"rn", Rounding::even},  {"rni", Rounding::even}, {"rna", Rounding::away}, {"rz", Rounding::zero}, {"rzi", Rounding::zero},
      {"rm", Rounding::down},  {"rmi", Rounding::down}, {"rp", Rounding::up},    {"rpi", Rounding::up},
  };
  Mode mode;
  for (const std::string& modifier : modifiers) {
    if (modifier == "satfinite") mode.saturates = true;
    else mode.rounding = look_up(roundings, modifier);
  }
  return mode;
}

// PTX leaves the low 13 bits open. For .rna, ptxas only cuts a NaN short, which can leave infinity.
Instruction to_tf32(Mode mode) {
  return {1, [=](Bits bits, Bits, Bits) {
            const bool is_away = mode.rounding == Rounding::away;
            const Bits lift = is_away ? 0x1000 : mode.rounding == Rounding::even ? 0xfff + (bits >> 13 & 1) : 0;
            const Bits whole = !std::isnan(as<float>(bits)) ? bits + lift : is_away ? bits : 0x7fffffff;
            return (whole & ~0x1fffull) | 0x0a5a;
          }};
}

// The first operand goes above the second, and the third above both.
Instruction saturating_pack(const Type& to, bool has_third) {
  const Type& from = type_named("s32");
  return {has_third ? 3u : 2u, [&](Bits a, Bits b, Bits c) {
            const auto one = [&](Bits bits) { return low(to.code(from.value(bits), {}), to.bits); };
            return c << 2 * to.bits | one(a) << to.bits | one(b);
          }};
}

Instruction conversion(std::string to_name, std::string from_name, Mode mode) {
  const auto strip_x2 = [](std::string& name) {
    const size_t at = name.rfind("x2");
    if (at != std::string::npos) name.resize(at);
    return at != std::string::npos;
  };
  const bool gives_pair = strip_x2(to_name), takes_pair = strip_x2(from_name);
  const Type &to = type_named(to_name), &from = type_named(from_name);
  mode.is_from_f64 = from_name == "f64";
  const auto one = [&to, &from, mode](Bits bits) { return to.code(from.value(low(bits, from.bits)), mode); };
  if (!gives_pair) return {1, [=](Bits a, Bits, Bits) { return one(a); }};
  const auto two = [=, &to](Bits upper, Bits lower) { return one(upper) << to.bits | one(lower); };
  if (takes_pair) return {1, [=, &from](Bits a, Bits, Bits) { return two(a >> from.bits, a); }};
  return {2, [=](Bits a, Bits b, Bits) { return two(a, b); }};
}

// With over twice the precision of an operand, rounding to Real first changes no result.
Instruction arithmetic(const std::string& name, const Type& type, Mode mode) {
  static const std::map<std::string, std::function<Real(Real, Real)>> operations = {
      {"add", std::plus<>()}, {"sub", std::minus<>()}, {"mul", std::multiplies<>()}, {"div", std::divides<>()}};
  if (type.bits > 32) fail("arithmetic is known only up to f32");
  const auto& operation = look_up(operations, name);
  return {2, [&, mode](Bits a, Bits b, Bits) {
            const auto with_b = [&](Real operand) { return operation(operand, type.value(b)); };
            return type.code(under(mode.rounding, type.value(a), with_b), mode);
          }};
}

// A product is exact in Real, and with its last bit set an inexact sum still rounds as it should.
Instruction fused(const Type& type) {
  return {3, [&](Bits a, Bits b, Bits c) {
            const Real product = type.value(a) * type.value(b), addend = type.value(c);
            const auto sum = [=](Real operand) { return operand + addend; };
            const Real down = under(Rounding::down, product, sum), up = under(Rounding::up, product, sum);
            return type.code(down == up ? product + addend : as<Bits>(down) & 1 ? down : up, {});
          }};
}

// It passes over a NaN, and puts -0 below 0.
Instruction extreme(const Type& type, bool is_max) {
  return {2, [&, is_max](Bits a, Bits b, Bits) {
            const Real x = type.value(a), y = type.value(b);
            if (std::isnan(x)) return std::isnan(y) ? type.code(NAN, {}) : b;
            const bool is_above = x == y ? std::signbit(y) : x > y;
            return std::isnan(y) || is_above == is_max ? a : b;
          }};
}

Instruction comparison(const std::string& name, const Type& type) {
  static const std::map<std::string, std::function<bool(Real, Real)>> relations = {
      {"eq", std::equal_to<>()}, {"lt", std::less<>()}, {"le", std::less_equal<>()}};
  const auto& holds = look_up(relations, name);
  return {2, [&](Bits a, Bits b, Bits) { return Bits{holds(type.value(a), type.value(b))}; }};
}

Instruction larger(const Type& type, const std::vector<std::string>& parts) {
  const Bits sign = parts.at(2) == "xorsign" ? 1ull << (type.bits - 1) : 0;
  return {2, [&, sign](Bits a, Bits b, Bits) {
            const Real x = type.value(a & ~sign), y = type.value(b & ~sign);
            if (std::isnan(x) || std::isnan(y)) return type.code(NAN, {});
            return type.code(std::max(x, y), {}) | ((a ^ b) & sign);
          }};
}

Instruction in_halves(Instruction one) {
  return {one.inputs, [=](Bits a, Bits b, Bits c) {
            const auto half = [&](unsigned at) { return low(one.run(low(a >> at, 16), low(b >> at, 16), low(c >> at, 16)), 16) << at; };
            return half(0) | half(16);
          }};
}

Bits permuted(Bits a, Bits b, Bits selectors) {
  const Bits bytes = b << 32 | low(a, 32);
  Bits result = 0;
  for (unsigned at = 0; at < 4; ++at, selectors >>= 4) {
    const Bits byte = low(bytes >> 8 * (selectors & 7), 8);
    result |= (selectors & 8 ? (byte >> 7) * 0xff : byte) << 8 * at;
  }
  return result;
}

Instruction bit_field(bool is_signed) {
  return {3, [=](Bits a, Bits first, Bits length) {
            const Bits field = low(a >> first, length);
            return field - (is_signed && field >> (length - 1) ? 1ull << length : 0);
          }};
}

// The random bits are added to those that are dropped, and a carry rounds away from zero.
Instruction stochastic(const std::string& to, bool saturates) {
  if (to != "bf16x2") fail("only bf16x2 is known with .rs");
  const auto one = [=](Bits bits, Bits random) {
    const bool carries = low(bits, 16) + low(random, 16) > 0xffff, is_negative = bits >> 31 & 1;
    const Rounding away = is_negative ? Rounding::down : Rounding::up;
    return type_named("bf16").code(as<float>(bits), {carries ? away : Rounding::zero, saturates});
  };
  return {3, [=](Bits a, Bits b, Bits random) { return one(a, random >> 16) << 16 | one(b, random); }};
}

}  // namespace

Instruction logic(Bits table) {
  return {3, [=](Bits a, Bits b, Bits c) {
            Bits result = 0;
            for (unsigned row = 0; row < 8; ++row) {
              if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
            }
            return result;
          }};
}

Instruction instruction_named(const std::string& opcode) {
  std::vector<std::string> parts;
  std::istringstream text(opcode);
  for (std::string part; std::getline(text, part, '.');) parts.push_back(part);
  const auto mode_before = [&](unsigned types) { return mode_of({parts.begin() + 1, parts.end() - types}); };

  if (parts[0] == "mov") return {1, [](Bits a, Bits, Bits) { return a; }, unsigned(std::stoi(parts.at(1).substr(1)))};
  if (opcode == "prmt.b32") return {3, permuted};
  if (parts[0] == "bfe") return bit_field(parts.at(1) == "s32");
  if (opcode == "and.b32") return {2, [](Bits a, Bits b, Bits) { return a & b; }};
  if (opcode == "abs.f32") return {1, [](Bits a, Bits, Bits) { return low(a, 31); }};
  if (parts[0] != "cvt" && opcode.substr(opcode.size() - 2) == "x2") return in_halves(instruction_named(opcode.substr(0, opcode.size() - 2)));
  if (parts[0] == "fma" && parts.at(1) == "rn") return fused(type_named(parts.back()));
  if (parts[0] == "max" && parts.at(1) == "NaN") return larger(type_named(parts.back()), parts);
  if (parts[0] == "max" || parts[0] == "min") return extreme(type_named(parts.at(1)), parts[0] == "max");
  if (parts[0] == "setp") return comparison(parts.at(1), type_named(parts.at(2)));
  if (opcode == "selp.u32") return {3, [](Bits a, Bits b, Bits holds) { return holds ? a : b; }};
  if (parts.at(1) == "rs") return stochastic(parts[parts.size() - 2], parts[2] == "satfinite");
  if (parts[0] != "cvt") return arithmetic(parts[0], type_named(parts.back()), mode_before(1));
  if (parts.at(1) == "pack") return saturating_pack(type_named(parts.at(3)), parts.back() == "b32");
  const std::string &to = parts[parts.size() - 2], &from = parts.back();
  return to == "tf32" ? to_tf32(mode_before(2)) : conversion(to, from, mode_before(2));
}

}  // namespace emulator
