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
  bool is_arithmetic;
};

// The first operand passes through volatile memory.
template <typename Ops>
struct ApplyEach {
  unsigned operation;
  const u64* inputs;
  u64* results;

  ANYWHERE void operator()(u64 index) const {
    using T = typename Ops::T;
    const u64 input = inputs[index];
    volatile T* const kept = reinterpret_cast<T*>(results + index);
    *kept = low_bytes<T>(input);
    const T a = *kept;
    results[index] = Ops::apply(operation, input, a, low_bytes<T>(input >> 32));
  }
};

template <typename Ops>
void check_operation(Machine machine, const std::string& type, unsigned number, Operation operation) {
  const Bytes inputs = read_file("data/" + type + ".on_" + operation.source);
  const Bytes expected = read_file("data/" + type + "." + operation.name);
  const u64 count = inputs.size() / 8, width = expected.size() / count;
  const Buffer src(machine, inputs), dst(machine, 8 * count);
  for_each(machine, count, ApplyEach<Ops>{number, src.data<u64>(), dst.data<u64>()});
  const Bytes results = dst.read();
  for (u64 index = 0; index < count; ++index) {
    u64 input, result, wanted = 0;
    memcpy(&input, &inputs[8 * index], 8);
    memcpy(&result, &results[8 * index], 8);
    memcpy(&wanted, &expected[width * index], width);
    if (result != wanted) fail("%s of 0x%llx gave 0x%llx, expected 0x%llx", operation.name, input, result, wanted);
  }
}

template <typename Ops>
ANYWHERE u64 apply_to_pair(unsigned operation, u64 pair) {
  using T = typename Ops::T;
  const unsigned a = unsigned(pair), b = unsigned(pair >> T::code_bits);
  return Ops::apply(operation, 0, T::from_bits(a), T::from_bits(b));
}

// Any pair that differs will do, so threads may race to report theirs.
template <typename Ops, typename SoftwareOps>
struct ComparePairs {
  unsigned operation;
  u64 stride;
  u64* wrong;

  ANYWHERE void operator()(u64 index) const {
    const u64 pair = index * stride;
    if (apply_to_pair<Ops>(operation, pair) != apply_to_pair<SoftwareOps>(operation, pair)) *wrong = pair + 1;
  }
};

// Instructions against software, on every pair of operands. The host takes a sample.
template <typename Ops, typename SoftwareOps>
void sweep_pairs(Machine machine, unsigned number, Operation operation) {
  const int bits = Ops::T::code_bits;
  const u64 stride = machine == Machine::host && bits > 8 ? 65521 : 1;
  const Buffer wrong(machine, Bytes(8));
  const u64 count = ((1ull << bits) << bits) / stride;
  for_each(machine, count, ComparePairs<Ops, SoftwareOps>{number, stride, wrong.data<u64>()});
  u64 found;
  memcpy(&found, wrong.read().data(), 8);
  if (found != 0) fail("%s differs from software on the pair 0x%llx", operation.name, found - 1);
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
    if (!operations[at].is_arithmetic) continue;
    add_check("types", name + "_" + operations[at].name + " on all pairs", [=](Machine machine) {
      sweep_pairs<Ops, SoftwareOps>(machine, at, operations[at]);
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
