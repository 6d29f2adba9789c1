// Runs the text of an `asm` statement, which machine.ts turns into PTX(text, operands...).
#pragma once
#include <initializer_list>

namespace emulator {

struct Operand {
  const char* constraint;
  const void* address;
  unsigned bytes;
};

template <typename T>
Operand operand(const char* constraint, const T& value) { return {constraint, &value, sizeof value}; }

struct Assembly;
const Assembly* assemble(const char* text);
void execute(const Assembly* assembly, std::initializer_list<Operand> operands);

}  // namespace emulator

#define PTX(text, ...)                                                          \
  do {                                                                          \
    static const emulator::Assembly* const assembly = emulator::assemble(text); \
    emulator::execute(assembly, {__VA_ARGS__});                                 \
  } while (false)
