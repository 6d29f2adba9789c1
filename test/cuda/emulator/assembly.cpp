// Statements of PTX: declarations of registers, and instructions on them.
#include "assembly.hpp"

#include <cctype>
#include <cstring>
#include <map>
#include <sstream>
#include <vector>

#include "instructions.hpp"
#include "threads.hpp"

namespace emulator {

constexpr unsigned MOST_OPERANDS = 16, MOST_REGISTERS = 32;

// The registers that share one operand, the lowest first.
using Parts = std::vector<unsigned>;

struct Statement {
  Instruction instruction;
  std::vector<Parts> operands;
};

// Registers start with %0, %1 and so on. Named ones and constants follow.
struct Assembly {
  std::vector<Statement> statements;
  std::vector<Bits> registers = std::vector<Bits>(MOST_OPERANDS);
};

namespace {

unsigned register_for(const std::string& word, std::map<std::string, unsigned>& named, Assembly& assembly) {
  if (word[0] == '%') return std::stoi(word.substr(1));
  if (!named.count(word)) {
    if (!std::isdigit(word[0])) fail(("the register " + word + " is not declared").c_str());
    named[word] = assembly.registers.size();
    assembly.registers.push_back(std::stoull(word, nullptr, 0));
  }
  return named[word];
}

Bits low(Bits bits, unsigned count) { return count < 64 ? bits & ((1ull << count) - 1) : bits; }

}  // namespace

const Assembly* assemble(const char* text) {
  std::string spaced;
  for (const char* at = text; *at; ++at) {
    spaced += *at == ',' ? " " : std::strchr("{};", *at) ? std::string{' ', *at, ' '} : std::string{*at};
  }
  Assembly* const assembly = new Assembly;
  std::map<std::string, unsigned> named;
  std::istringstream words(spaced);
  for (std::string opcode, word; words >> opcode;) {
    if (opcode == "{" || opcode == "}") continue;
    if (opcode == ".reg") {
      for (words >> word; words >> word && word != ";";) {
        named[word] = assembly->registers.size();
        // A register holds anything until it is written.
        assembly->registers.push_back(0x5a5a5a5a5a5a5a5a);
      }
      continue;
    }
    const bool is_logic = opcode == "lop3.b32";
    Statement statement{is_logic ? Instruction{} : instruction_named(opcode), {}};
    for (bool is_in_list = false; words >> word && word != ";";) {
      if (!is_in_list) statement.operands.emplace_back();
      if (word == "{" || word == "}") is_in_list = word == "{";
      else statement.operands.back().push_back(register_for(word, named, *assembly));
    }
    if (is_logic) {
      statement.instruction = logic(assembly->registers[statement.operands.back().at(0)]);
      statement.operands.pop_back();
    }
    if (statement.operands.size() != statement.instruction.inputs + 1) {
      fail((opcode + " has the wrong number of operands").c_str());
    }
    assembly->statements.push_back(statement);
  }
  if (assembly->registers.size() > MOST_REGISTERS) fail("an asm statement has too many registers");
  return assembly;
}

void execute(const Assembly* assembly, std::initializer_list<Operand> operands) {
  Bits registers[MOST_REGISTERS];
  std::copy(assembly->registers.begin(), assembly->registers.end(), registers);
  Bits* next = registers;
  for (const auto& [constraint, address, bytes] : operands) {
    const char kind = constraint[constraint[0] == '=' || constraint[0] == '+'];
    if (bytes != (kind == 'h' ? 2u : kind == 'r' || kind == 'f' ? 4u : 8u)) {
      fail("an operand's size does not suit its constraint");
    }
    std::memcpy(next++, address, bytes);
  }

  for (const auto& [instruction, places] : assembly->statements) {
    Bits inputs[3] = {};
    for (unsigned at = 1; at < places.size(); ++at) {
      const unsigned width = instruction.moved_bits / places[at].size();
      for (unsigned part = 0; part < places[at].size(); ++part) {
        inputs[at - 1] |= low(registers[places[at][part]], width) << part * width;
      }
    }
    const Bits result = instruction.run(inputs[0], inputs[1], inputs[2]);
    const unsigned width = instruction.moved_bits / places[0].size();
    for (unsigned part = 0; part < places[0].size(); ++part) {
      registers[places[0][part]] = low(result >> part * width, width);
    }
  }

  next = registers;
  for (const auto& [constraint, address, bytes] : operands) {
    if (constraint[0] == '=' || constraint[0] == '+') std::memcpy(const_cast<void*>(address), next, bytes);
    ++next;
  }
}

}  // namespace emulator
