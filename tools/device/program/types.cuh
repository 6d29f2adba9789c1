// The checks of a number type. sections/types.ts says which operations each type has.
#pragma once

#include <cstring>

#include "harness.cuh"

namespace harness {

template <typename To, typename From>
ANYWHERE To low_bytes(From from) {
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

struct Operation {
  const char* name;
  // The end of the name of the file that holds its inputs.
  const char* source;
  int operands;
};

// The first operand passes through volatile memory.
template <typename Ops>
struct ApplyEach {
  unsigned operation;
  const u64* inputs;
  const u64* addends;
  u64* results;

  ANYWHERE void operator()(u64 index) const {
    using T = typename Ops::T;
    const u64 input = inputs[index];
    volatile T* const kept = reinterpret_cast<T*>(results + index);
    *kept = low_bytes<T>(input);
    const T a = *kept;
    results[index] = Ops::apply(operation, input, a, low_bytes<T>(input >> 32), low_bytes<T>(addends[index]));
  }
};

template <typename Ops>
void check_operation(Machine machine, const std::string& type, unsigned number, Operation operation) {
  const Bytes inputs = read_file("data/" + type + ".on_" + operation.source);
  const Bytes expected = read_file("data/" + type + "." + operation.name);
  const u64 count = inputs.size() / 8, width = expected.size() / count;
  const Bytes addends = operation.operands == 3 ? read_file("data/" + type + ".addends") : Bytes(8 * count);
  const Buffer src(machine, inputs), third(machine, addends), dst(machine, 8 * count);
  for_each(machine, count, ApplyEach<Ops>{number, src.data<u64>(), third.data<u64>(), dst.data<u64>()});
  const Bytes results = dst.read();
  for (u64 index = 0; index < count; ++index) {
    u64 input, addend, result, wanted = 0;
    memcpy(&input, &inputs[8 * index], 8);
    memcpy(&addend, &addends[8 * index], 8);
    memcpy(&result, &results[8 * index], 8);
    memcpy(&wanted, &expected[width * index], width);
    if (result == wanted) continue;
    if (operation.operands == 3) fail("%s of 0x%llx and 0x%llx gave 0x%llx, expected 0x%llx", operation.name, input, addend, result, wanted);
    fail("%s of 0x%llx gave 0x%llx, expected 0x%llx", operation.name, input, result, wanted);
  }
}

struct Operands {
  unsigned a, b, c;
};

template <typename Ops>
ANYWHERE u64 apply_to(unsigned operation, Operands codes) {
  using T = typename Ops::T;
  return Ops::apply(operation, 0, T::from_bits(codes.a), T::from_bits(codes.b), T::from_bits(codes.c));
}

// A GPU tries 2^32 sets of operands: all that there are, or else a sample.
constexpr int sweep_bits = 32;

// Bits above a code are left in, for from_bits to drop.
template <typename T>
ANYWHERE Operands operands_at(int count, u64 index) {
  const int bits = T::code_bits;
  if (count * bits <= sweep_bits) return {unsigned(index), unsigned(index >> bits), unsigned((index >> bits) >> bits)};
  Operands codes = {random_word(1, index), random_word(2, index), random_word(3, index)};
  if (index % 2 == 0) return codes;
  // Unrelated operands seldom cancel or tie, so the last keeps the top bits of what it is added to.
  const unsigned dice = random_word(4, index);
  const unsigned change = (codes.c >> (32 - bits + (dice >> 1) % bits)) ^ ((dice & 1u) << (bits - 1));
  if (count == 2) codes.b = codes.a ^ change;
  else codes.c = (T::from_bits(codes.a) * T::from_bits(codes.b)).to_bits() ^ change;
  return codes;
}

// Any operands that differ will do, so threads may race to report theirs.
template <typename Ops, typename SoftwareOps>
struct CompareEach {
  unsigned operation;
  int operands;
  u64 stride;
  u64* wrong;

  ANYWHERE void operator()(u64 index) const {
    const Operands codes = operands_at<typename SoftwareOps::T>(operands, index * stride);
    if (apply_to<Ops>(operation, codes) != apply_to<SoftwareOps>(operation, codes)) *wrong = index * stride + 1;
  }
};

// Instructions against software. The host takes a smaller sample.
template <typename Ops, typename SoftwareOps>
void sweep_operands(Machine machine, unsigned number, Operation operation) {
  const int all_bits = operation.operands * Ops::T::code_bits;
  const int bits = all_bits < sweep_bits ? all_bits : sweep_bits;
  const u64 stride = machine != Machine::host || bits <= 18 ? 1 : bits <= 24 ? 251 : 65521;
  const Buffer wrong(machine, Bytes(8));
  for_each(machine, (1ull << bits) / stride, CompareEach<Ops, SoftwareOps>{number, operation.operands, stride, wrong.data<u64>()});
  u64 found;
  memcpy(&found, wrong.read().data(), sizeof found);
  if (found == 0) return;
  const Operands codes = operands_at<typename SoftwareOps::T>(operation.operands, found - 1);
  const unsigned mask = Ops::T::code_mask;
  if (operation.operands == 3) fail("%s differs from software on 0x%x, 0x%x and 0x%x", operation.name, codes.a & mask, codes.b & mask, codes.c & mask);
  fail("%s differs from software on 0x%x and 0x%x", operation.name, codes.a & mask, codes.b & mask);
}

// One element in three is left alone, between neighbours that other threads set.
ANYWHERE bool is_set(u64 index) { return index % 3 != 1; }

template <typename Ref>
struct SetEach {
  Ref first;

  ANYWHERE void operator()(u64 index) const {
    using T = decltype(first.get());
    if (is_set(index)) (first + index).atomic_set(T::from_bits(random_word(1, index)));
  }
};

template <typename Ref>
struct GetEach {
  Ref first;
  unsigned* codes;

  ANYWHERE void operator()(u64 index) const { codes[index] = (first + index).get().to_bits(); }
};

template <typename Ref, typename Word>
void check_references(Machine machine) {
  using T = decltype(Ref(nullptr).get());
  const u64 count = 1 << 16;
  const int stride = T::stored_bits;
  Bytes expected = noise(count * stride / 8);
  const Buffer array(machine, expected), codes(machine, 4 * count);
  const Ref first(array.data<Word>());
  for_each(machine, count, SetEach<Ref>{first});
  for_each(machine, count, GetEach<Ref>{first, codes.data<unsigned>()});

  const Bytes read = codes.read();
  for (u64 index = 0; index < count; ++index) {
    if (!is_set(index)) continue;
    const unsigned code = random_word(1, index) & T::code_mask;
    if (memcmp(&code, &read[4 * index], 4) != 0) fail("element %llu reads wrongly from %zu-byte words", index, sizeof(Word));
    const u64 start = (index * stride) ^ (T::traits::high_first ? 8 - stride : 0);
    for (u64 at = start; at < start + stride; ++at) {
      expected[at / 8] = u8((expected[at / 8] & ~(1u << at % 8)) | ((code >> (at - start)) & 1u) << at % 8);
    }
  }
  if (array.read() != expected) fail("atomic_set on %zu-byte words left wrong bits", sizeof(Word));
}

template <typename Ops, typename SoftwareOps, template <typename, typename> class Ref>
bool add_type(const std::string& name, const std::vector<Operation>& operations) {
  using T = typename Ops::T;
  add_check("types", name + " operations", [=](Machine machine) {
    for (unsigned at = 0; at < operations.size(); ++at) check_operation<Ops>(machine, name, at, operations[at]);
  });
  for (unsigned at = 0; at < operations.size(); ++at) {
    if (operations[at].operands == 1) continue;
    add_check("types", name + "_" + operations[at].name + " against software", [=](Machine machine) {
      sweep_operands<Ops, SoftwareOps>(machine, at, operations[at]);
    });
  }
  return add_check("types", name + " references", [](Machine machine) {
    check_references<Ref<T, u8>, u8>(machine);
    check_references<Ref<T, unsigned short>, unsigned short>(machine);
    check_references<Ref<T, unsigned>, unsigned>(machine);
    check_references<Ref<T, u64>, u64>(machine);
  });
}

}  // namespace harness
