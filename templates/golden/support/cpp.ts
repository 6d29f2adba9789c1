/** Writes the C++ programs that call a generated header. */
import { callsOf, RANDOM_SIDE, type Call } from "./calls.ts";
import { vectorWords } from "./layout.ts";
import type { Side, Subject, Suite, Unit } from "./suite.ts";

export const C_TYPES: Record<Unit, string> = {
  f32: "float",
  f64: "double",
  i8: "signed char",
  u8: "unsigned char",
  i16: "short",
  u16: "unsigned short",
  i32: "int",
  u32: "unsigned",
  i64: "long long",
  u64: "unsigned long long",
};

/** Serves jobs from standard input. Buffers are exact in size, so that a sanitizer sees overruns. */
const HOST_PRELUDE = `
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

struct Job { unsigned long long runner, count, seed, start, src_size, random_size, dst_size; };
struct Buffers { const char* src; const char* random; char* dst; };
struct Runner {
  void (*run)(const Job&, Buffers);
  // The bytes of each buffer that one call takes; zero for an array, which takes them all at once.
  unsigned src_step, random_step, dst_step;
};

template <class T> static T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Promised, class T> static void store(char* bytes, unsigned size, const T& value) {
  static_assert(std::is_same<Promised, T>::value, "the result has another type than promised");
  std::memset(bytes, 0, size);
  std::memcpy(bytes, &value, size < sizeof value ? size : sizeof value);
}

// The offset keeps SIMD code from counting on more alignment than the elements have.
static const int offset = 8;

static char* receive(unsigned long long size) {
  char* bytes = static_cast<char*>(std::malloc(offset + size)) + offset;
  if (std::fread(bytes, 1, size, stdin) != size) std::abort();
  return bytes;
}
`;

const HOST_MAIN = `
int main() {
  for (Job job; std::fread(&job, sizeof job, 1, stdin) == 1;) {
    const Runner& runner = runners[job.runner];
    char* src = receive(job.src_size);
    char* random = receive(job.random_size);
    char* dst = receive(job.dst_size);
    for (unsigned long long call = 0; call < (runner.dst_step ? job.count : 1); call++) {
      runner.run(job, {src + call * runner.src_step, random + call * runner.random_step,
                       dst + call * runner.dst_step});
    }
    std::fwrite(dst, 1, job.dst_size, stdout);
    std::free(src - offset);
    std::free(random - offset);
    std::free(dst - offset);
  }
}
`;

export function cudaCalls(subject: Subject): Call[] {
  return callsOf(subject, (side) => side.native === true);
}

/** The functions of the host program, in the order in which jobs number them. */
export function hostSymbols({ subjects }: Suite): string[] {
  return subjects.flatMap((subject) => [
    ...cudaCalls(subject).map((call) => call.symbol),
    `${subject.name}_array`,
  ]);
}

export function hostProgram(suite: Suite): string {
  const runners = suite.subjects.flatMap((subject) => [
    ...cudaCalls(subject).map((call) => callRunner(subject, call)),
    arrayRunner(subject),
  ]);
  const table = `static const Runner runners[] = {\n${runners.join("\n")}\n};`;
  return [include(suite), HOST_PRELUDE, table, HOST_MAIN].join("\n");
}

/** A kernel that uses every function of a conversion. */
export function deviceKernel(subject: Subject): string {
  const calls = cudaCalls(subject).map((call, index) => {
    const slot = (side: Side, at: number): string =>
      `*static_cast<${typeOf(side, call)}*>(slots[${3 * index + at}])`;
    const args = [slot(subject.from, 0), ...(subject.randomBits ? [slot(RANDOM_SIDE, 1)] : [])];
    return `  ${slot(subject.to, 2)} = tested::${call.symbol}(${args.join(", ")});`;
  });
  return `__global__ void golden_use_${subject.name}(void** slots) {\n${calls.join("\n")}\n}`;
}

export function deviceLauncher({ name, from, to, randomBits }: Subject): string {
  return `cudaError_t golden_launch_${name}(const ${C_TYPES[from.unit]}* src, ${C_TYPES[to.unit]}* dst) {
  return tested::${name}_launch(src, dst, 1000, nullptr${randomBits ? ", 1, 2" : ""});
}`;
}

export function deviceProgram(suite: Suite): string {
  const uses = suite.subjects.flatMap((each) => [deviceKernel(each), deviceLauncher(each)]);
  return [include(suite), ...uses, ""].join("\n");
}

function include({ stem, cudaNamespace }: Suite): string {
  return `#include "${stem}.cuh"\nnamespace tested = ${cudaNamespace};`;
}

function callRunner(subject: Subject, call: Call): string {
  const { from, to, randomBits } = subject;
  const step = (side: Side): number => 4 * vectorWords(side, call.width ?? 1);
  const args = [`load<${typeOf(from, call)}>(at.src)`];
  if (randomBits) args.push(`load<${typeOf(RANDOM_SIDE, call)}>(at.random)`);
  return `  {[](const Job&, Buffers at) {
    store<${typeOf(to, call)}>(at.dst, ${step(to)}, tested::${call.symbol}(${args.join(", ")}));
  }, ${step(from)}, ${step(RANDOM_SIDE)}, ${step(to)}},`;
}

function arrayRunner({ name, from, to, randomBits }: Subject): string {
  const src = `reinterpret_cast<const ${C_TYPES[from.unit]}*>(at.src)`;
  const dst = `reinterpret_cast<${C_TYPES[to.unit]}*>(at.dst)`;
  const counter = randomBits ? ", unsigned(job.seed), job.start" : "";
  return `  {[](const Job& job, Buffers at) {
    tested::${name}_array(${src}, ${dst}, job.count${counter});
  }, 0, 0, 0},`;
}

function typeOf(side: Side, { onValues, width }: Call): string {
  const code = C_TYPES[side.bits > 32 ? "u64" : "u32"];
  const lane = onValues && side.native ? C_TYPES[side.unit] : code;
  if (width === undefined) return lane;
  if (side.stride >= 32) return `tested::vec<${lane}, ${width}>`;
  const words = vectorWords(side, width);
  return words === 1 ? code : `tested::vec<${code}, ${words}>`;
}
