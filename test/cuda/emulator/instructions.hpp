#pragma once
#include <functional>
#include <string>

namespace emulator {

using Bits = unsigned long long;

struct Instruction {
  unsigned inputs;
  std::function<Bits(Bits, Bits, Bits)> run;
  // The width that a list of registers in braces divides among them.
  unsigned moved_bits = 64;
};

// Fails on an opcode or a modifier that it does not know.
Instruction instruction_named(const std::string& opcode);

// lop3, whose last operand is its truth table.
Instruction logic(Bits table);

}  // namespace emulator
