// The checks of a conversion.
#include <algorithm>
#include <cstring>

#include "layout.cuh"

namespace harness {
namespace {

// A stochastic case gives `raised` for random numbers from the threshold on.
struct Case {
  u64 input, result, threshold, raised;
};

struct Element {
  u64 input, result;
  unsigned random;
};

std::vector<Case> golden_cases(const Conversion& conversion) {
  const Bytes file = read_file("data/" + conversion.name + ".golden");
  std::vector<Case> cases;
  for (const u8* at = file.data(); at < file.data() + file.size();) {
    Case next = {take(at, conversion.from.bits), take(at, conversion.to.bits), ~0ull, 0};
    if (conversion.random_bits > 0) next = {next.input, next.result, take(at, 33), take(at, conversion.to.bits)};
    cases.push_back(next);
  }
  if (cases.empty()) fail("there are no golden vectors");
  return cases;
}

Element with_random(const Conversion& conversion, const Case& known, unsigned random) {
  const bool goes_up = random % (1ull << conversion.random_bits) >= known.threshold;
  return {known.input, goes_up ? known.raised : known.result, random};
}

// Where a trial's arrays start, in bytes past an aligned address, and how it draws random words.
struct Placement {
  unsigned src = 0, dst = 0, seed = 0;
  u64 start = 0;
};

// The first `ordered` cases, then any, with the random words that an array would draw.
std::vector<Element> draw(const Conversion& conversion, const std::vector<Case>& cases, u64 ordered,
                          u64 count, const Placement& place) {
  std::vector<Element> elements;
  for (u64 at = 0; at < count; ++at) {
    const u64 pick = at < ordered ? at : random_word(unsigned(count), at);
    elements.push_back(with_random(conversion, cases[pick % cases.size()], random_word(place.seed, place.start + at)));
  }
  return elements;
}

// Every bit that must be ignored is noise, and so is every byte that must be left alone.
void trial(const Target& target, Machine machine, std::vector<Element> elements, const Placement& place = {}) {
  constexpr unsigned guard = 256;
  while (elements.size() % target.per_call != 0) elements.push_back(elements[0]);
  const unsigned count = unsigned(elements.size());
  const u64 length = target.to.size(count);
  Bytes input = noise(place.src + target.from.size(count)), randoms(4 * count);
  const Bytes background = noise(guard + place.dst + length + guard);
  Bytes expected = background;
  u8* const results = expected.data() + guard + place.dst;
  std::fill_n(results, length, 0);
  for (unsigned at = 0; at < count; ++at) {
    const Side& from = target.from.side;
    target.from.put(input.data() + place.src, at, elements[at].input, from.padding, from.bits);
    target.to.put(results, at, elements[at].result, 0, target.to.side.bits);
    std::memcpy(&randoms[4 * at], &elements[at].random, 4);
  }

  const Buffer src(machine, input), dst(machine, background), random(machine, randoms);
  require(target.run({machine, src.data() + place.src, dst.data() + guard + place.dst,
                      count / target.per_call, random.data<unsigned>(), place.seed, place.start}));
  const Bytes actual = dst.read();
  if (actual == expected) return;

  std::vector<unsigned> words(length / 4 + 2);
  std::memcpy(words.data(), &actual[guard + place.dst], length);
  for (unsigned at = 0; at < count; ++at) {
    const u64 code = target.to.get(words.data(), at);
    if (code == elements[at].result) continue;
    fail("%s gave 0x%llx for 0x%llx, expected 0x%llx (element %u of %u, offsets %u and %u)", target.name.c_str(),
         code, elements[at].input, elements[at].result, at, count, place.src, place.dst);
  }
  fail("%s left wrong bits beside its %u results (offsets %u and %u)", target.name.c_str(), count, place.src, place.dst);
}

void check_golden(const Conversion& conversion, Machine machine) {
  const std::vector<Case> cases = golden_cases(conversion);
  std::vector<Element> elements = draw(conversion, cases, cases.size(), cases.size() + 4099, {});
  trial(array_target(conversion, machine), machine, elements);

  for (u64 at = 0; conversion.random_bits > 0 && at < cases.size(); ++at) {
    for (const u64 random : {cases[at].threshold - 1, cases[at].threshold}) {
      elements.push_back(with_random(conversion, cases[at], unsigned(random)));
    }
  }
  for (const Form& form : conversion.functions) trial(function_target(conversion, form), machine, elements);
  trial(function_target(conversion, {"_bits in software", 0, conversion.software}), machine, elements);
}

// Lengths around bytes, pieces, tiles and blocks, each aligned and at three pairs of offsets.
void check_edges(const Conversion& conversion, Machine machine) {
  const std::vector<Case> cases = golden_cases(conversion);
  const Target target = array_target(conversion, machine);
  unsigned turn = 0;
  for (const unsigned count : {0, 1, 2, 3, 5, 7, 8, 9, 15, 17, 31, 33, 127, 129, 255, 256, 257, 511, 513,
                               1023, 1024, 1025, 2047, 2049, 4096, 4099, 8191, 20011}) {
    for (unsigned shifted = 0; shifted < 4; ++shifted, ++turn) {
      const auto offset = [&](const Side& side, unsigned flag) {
        return shifted & flag ? side.unit / 8 * (1 + random_word(flag, turn) % 15) : 0;
      };
      // The second start makes the index carry into its high word in mid-array.
      const u64 starts[] = {0, (1ull << 32) - 1 - count / 3, (1ull << 52) + turn};
      const Placement place = {offset(conversion.from, 1), offset(conversion.to, 2), turn, starts[turn % 3]};
      trial(target, machine, draw(conversion, cases, 0, count, place), place);
    }
  }
}

// A source of up to 16 bits is quicker to lay out here.
void check_sweep(const Conversion& conversion, Machine machine) {
  if (conversion.from.stride >= 32) return sweep_wide(conversion, machine);
  std::vector<Element> elements;
  for (unsigned at = 0; at < 2u << conversion.from.bits; ++at) {
    const unsigned input = (at < 1u << conversion.from.bits ? at : scramble(at, 0)) % (1u << conversion.from.bits);
    Element next = {input, 0, random_word(0, at)};
    require(conversion.software({Machine::host, reinterpret_cast<const u8*>(&input),
                                 reinterpret_cast<u8*>(&next.result), 1, &next.random}));
    elements.push_back(next);
  }
  for (const Target& target : all_targets(conversion, machine)) trial(target, machine, elements);
}

// One launch on more than 2^32 elements must equal many launches on fewer.
void check_long(const Conversion& conversion, Machine machine) {
  const u64 chunk = machine == Machine::gpu ? 1 << 28 : 1 << 10, count = 16 * chunk + 4099;
  const Target target = array_target(conversion, machine);
  Buffer src(machine, target.from.size(count)), dst(machine, target.to.size(count));
  Buffer part(machine, target.to.size(chunk));
  // An odd period, so that an index that wraps finds other data.
  src.repeat(noise(65537));
  dst.repeat(noise(4099));
  require(target.run({machine, src.data(), dst.data(), count}));
  for (u64 start = 0; start < count; start += chunk) {
    const u64 length = std::min(chunk, count - start), size = target.to.size(length);
    require(target.run({machine, src.data() + target.from.size(start), part.data(), length, nullptr, 0, start}));
    const u64 at = first_difference(machine, dst.data() + target.to.size(start), part.data(), size);
    if (at < size) fail("byte %llu differs", target.to.size(start) + at);
  }
}

// Capturing the caller's stream shows that all the work goes there.
void check_stream(const Conversion& conversion, Machine machine) {
  require_gpu(machine);
  const Buffer src(machine, noise(800)), dst(machine, 800);
  Job job = {machine, src.data(), dst.data(), 100};
  require(cudaStreamCreate(&job.stream));
  require(cudaStreamBeginCapture(job.stream, cudaStreamCaptureModeGlobal));
  const cudaError_t status = conversion.array(job);
  cudaGraph_t graph;
  require(cudaStreamEndCapture(job.stream, &graph));
  require(status);
  size_t nodes;
  require(cudaGraphGetNodes(graph, nullptr, &nodes));
  require(cudaGraphDestroy(graph));
  require(cudaStreamDestroy(job.stream));
  if (nodes != 1) fail("the stream got %zu operations", nodes);
  if (conversion.array({machine, nullptr, dst.data(), 1}) != cudaErrorInvalidValue) fail("a null source was accepted");
}

Bytes typical_array(const Conversion& conversion) {
  const Bytes file = read_file("data/" + conversion.name + ".typical");
  const Layout layout = Layout::array(conversion.from);
  Bytes array(layout.size(file.size() / ((conversion.from.bits + 7) / 8)));
  unsigned index = 0;
  for (const u8* at = file.data(); at < file.data() + file.size();) {
    layout.put(array.data(), index++, take(at, conversion.from.bits), 0, conversion.from.bits);
  }
  return array;
}

void measure(const Conversion& conversion, Machine machine) {
  const Bytes typical = typical_array(conversion);
  require_gpu(machine);
  const Target target = array_target(conversion, machine);
  const u64 src_size = target.from.size(timed_count), dst_size = target.to.size(timed_count);
  Buffer src(machine, src_size), dst(machine, dst_size), theirs(machine, dst_size);
  src.repeat(typical);
  const Job job = {machine, src.data(), dst.data(), timed_count};
  require(target.run(job));

  std::function<void()> peer;
  if (conversion.peer && conversion.peer({machine, src.data(), theirs.data(), timed_count}) != cudaErrorNotSupported) {
    const u64 at = first_difference(machine, dst.data(), theirs.data(), dst_size);
    if (at < dst_size) fail("byte %llu differs from the intrinsic's", at);
    peer = [&] { require(conversion.peer(job)); };
  }
  report_speed(conversion.name, src_size + dst_size, [&] { require(target.run(job)); }, peer);
}

}  // namespace

bool add_conversion(const Conversion& conversion) {
  const auto add = [&](const char* group, void (*check)(const Conversion&, Machine)) {
    add_check(group, conversion.name, [conversion, check](Machine machine) { check(conversion, machine); });
  };
  add("golden", check_golden);
  add("sweep", check_sweep);
  if (conversion.is_timed) {
    add("edges", check_edges);
    add("long", check_long);
    add("stream", check_stream);
    add("speed", measure);
  }
  return true;
}

}  // namespace harness
