/** Writes the program that uses a header's types: on the device under nvcc, else on the host. */
import { C_TYPES } from "../cpp.ts";
import type { Unit } from "../suite.ts";
import type { TypeSubject, TypeSuite } from "./suite.ts";

/** The storage words, in the order in which jobs number them. */
export const WORDS = [C_TYPES.u8, C_TYPES.u16, C_TYPES.u32, C_TYPES.u64];

/** What a job does. The factory's plain references work on any word. */
export const ACTIONS = ["apply", "get", "set", "atomic_set", "factory_get", "factory_set"] as const;

const PRELUDE = `
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

using Wide = unsigned long long;

// Step i of a job reads input i: operands, or an index and a code.
struct Job { Wide type, action, variant, count, array_size; };
struct Buffers { const Wide* inputs; Wide* results; void* array; };
enum Action { ${ACTIONS.map((action) => `do_${action}`).join(", ")} };

template <class To, class From> NARROWCAST_INLINE To low_bytes(From from) {
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <class T> NARROWCAST_INLINE T through_volatile(T value) {
  volatile T kept;
  kept = value;
  return kept;
}

template <class T, class Word> NARROWCAST_INLINE void access(Job job, Buffers at, Wide step) {
  static_assert(std::is_trivially_copyable<T>::value, "a type must be trivially copyable");
  const long long index = static_cast<unsigned>(at.inputs[step]);
  const T value = T::from_bits(static_cast<unsigned>(at.inputs[step] >> 32));
  Word* const words = static_cast<Word*>(at.array);
  const auto element = tested::packed_ref<T, Word>(words, 1ll << 40) - ((1ll << 40) - index);
  switch (job.action) {
    case do_get: at.results[step] = tested::const_packed_ref<T, Word>(element).get().to_bits(); break;
    case do_set: element.set(value); break;
    case do_atomic_set: element.atomic_set(value); break;
    case do_factory_get: at.results[step] = T(tested::element_at<T>(words, index)).to_bits(); break;
    case do_factory_set: tested::element_at<T>(words, index) = value; break;
  }
}

template <class T> NARROWCAST_INLINE Wide apply(Wide operation, Wide input, T a, T b);

template <class T> NARROWCAST_INLINE void take_step(Job job, Buffers at, Wide step) {
  const Wide input = at.inputs[step];
  if (job.action == do_apply) {
    at.results[step] = apply(job.variant, input, through_volatile(low_bytes<T>(input)), low_bytes<T>(input >> 32));
  }
${WORDS.map((word, at) => `  else if (job.variant == ${at}) access<T, ${word}>(job, at, step);`).join("\n")}
}

#ifdef __CUDACC__
static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\\n", cudaGetErrorString(status));
  std::exit(1);
}

template <class T> __global__ void take_steps(Job job, Buffers at) {
  const Wide first = blockIdx.x * blockDim.x + threadIdx.x;
  for (Wide step = first; step < job.count; step += gridDim.x * blockDim.x) take_step<T>(job, at, step);
}

template <class T> void run(Job job, Buffers at) {
  const bool is_serial = job.action == do_set || job.action == do_factory_set;
  take_steps<T><<<is_serial ? 1 : 64, is_serial ? 1 : 32>>>(job, at);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

static void* allocate(Wide size) {
  void* bytes;
  check(cudaMallocManaged(&bytes, size + 1));
  return bytes;
}

static void release(const void* bytes) { check(cudaFree(const_cast<void*>(bytes))); }
#else
template <class T> void run(Job job, Buffers at) {
  for (Wide step = 0; step < job.count; step++) take_step<T>(job, at, step);
}

static void* allocate(Wide size) { return std::malloc(size); }

static void release(const void* bytes) { std::free(const_cast<void*>(bytes)); }
#endif

static void* receive(Wide size) {
  void* bytes = allocate(size);
  if (std::fread(bytes, 1, size, stdin) != size) std::abort();
  return bytes;
}
`;

/** Answers each job with its results and its array. Sizes are exact, for the sanitizer. */
const MAIN = `
int main() {
  for (Job job; std::fread(&job, sizeof job, 1, stdin) == 1;) {
    Buffers at;
    at.inputs = static_cast<Wide*>(receive(8 * job.count));
    at.array = receive(job.array_size);
    at.results = static_cast<Wide*>(std::memset(allocate(8 * job.count), 0, 8 * job.count));
    runners[job.type](job, at);
    std::fwrite(at.results, 8, job.count, stdout);
    std::fwrite(at.array, 1, job.array_size, stdout);
    std::fflush(stdout);
    release(at.inputs);
    release(at.array);
    release(at.results);
  }
}
`;

const FLAGS: Record<string, string> = {
  equal: "a == b",
  less: "a < b",
  less_equal: "a <= b",
  greater: "a > b",
  greater_equal: "a >= b",
};

const VALUES: Record<string, string> = {
  next_up: "a.next_up()",
  next_down: "a.next_down()",
  neg: "-a",
  abs: "abs(a)",
  copy_sign: "copysign(a, b)",
  min: "min(a, b)",
  max: "max(a, b)",
  add: "a + b",
  sub: "a - b",
  mul: "a * b",
  div: "a / b",
};

/** The class is built on the functions on codes, so using it tests both. */
function expressionOf(operation: string): string {
  const [verb, unit] = operation.split("_") as [string, Unit];
  if (verb === "from") return `low_bytes<Wide>(T(low_bytes<${C_TYPES[unit]}>(input)))`;
  if (verb === "as") return `low_bytes<Wide>(static_cast<${C_TYPES[unit]}>(a))`;
  if (operation in VALUES) return `low_bytes<Wide>(${VALUES[operation]})`;
  return FLAGS[operation] ?? `a.${operation}()`;
}

function applier({ name, has }: TypeSubject): string {
  const cases = has.map((operation, at) => `    case ${at}: return ${expressionOf(operation)};`);
  return `
template <> NARROWCAST_INLINE Wide apply(Wide operation, Wide input, tested::${name}_t a, tested::${name}_t b) {
  using T = tested::${name}_t;
  switch (operation) {
${cases.join("\n")}
  }
  return 0;
}`;
}

export function typesProgram({ stem, cudaNamespace, types }: TypeSuite): string {
  const runners = types.map(({ name }) => `run<tested::${name}_t>`);
  return [
    `#include "${stem}.cuh"\nnamespace tested = ${cudaNamespace};`,
    PRELUDE,
    ...types.map(applier),
    `static void (*const runners[])(Job, Buffers) = {${runners.join(", ")}};`,
    MAIN,
  ].join("\n");
}
