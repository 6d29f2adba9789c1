/** Writes the C++ programs that use a header's types. */
import { besideHeader, C_TYPES, type Routines } from "../jobs.ts";
import type { Suite, Unit } from "../suite.ts";
import type { TypeSubject } from "./subject.ts";

/** The storage words, in the order in which jobs number them. */
export const WORDS = [C_TYPES.u8, C_TYPES.u16, C_TYPES.u32, C_TYPES.u64];

/** What a job does. The factory's plain references work on any word. */
export const ACTIONS = ["apply", "get", "set", "atomic_set", "factory_get", "factory_set"] as const;

const PRELUDE = `
// Step i of a task reads input i: operands, or an index and a code.
struct Task { Wide action, variant, count; };
struct Buffers { const Wide* inputs; const unsigned* addends; Wide* results; void* array; };
enum Action { ${ACTIONS.map((action) => `do_${action}`).join(", ")} };

template <class T> GOLDEN_INLINE T through_volatile(T value) {
  volatile T kept;
  kept = value;
  return kept;
}

template <class T, class Word> GOLDEN_INLINE void access(Task task, Buffers at, Wide step) {
  static_assert(std::is_trivially_copyable<T>::value, "a type must be trivially copyable");
  const long long index = static_cast<unsigned>(at.inputs[step]);
  const T value = T::from_bits(static_cast<unsigned>(at.inputs[step] >> 32));
  Word* const words = static_cast<Word*>(at.array);
  const auto element = tested::packed_ref<T, Word>(words, 1ll << 40) - ((1ll << 40) - index);
  switch (task.action) {
    case do_get: at.results[step] = tested::const_packed_ref<T, Word>(element).get().to_bits(); break;
    case do_set: element.set(value); break;
    case do_atomic_set: element.atomic_set(value); break;
    case do_factory_get: at.results[step] = T(tested::element_at<T>(words, index)).to_bits(); break;
    case do_factory_set: tested::element_at<T>(words, index) = value; break;
  }
}

template <class T> GOLDEN_INLINE Wide apply(Wide operation, Wide input, T a, T b, T c);

template <class T> GOLDEN_INLINE void take_step(Task task, Buffers at, Wide step) {
  const Wide input = at.inputs[step];
  if (task.action == do_apply) {
    at.results[step] = apply(task.variant, input, through_volatile(low_bytes<T>(input)), low_bytes<T>(input >> 32), low_bytes<T>(at.addends[step]));
  }
${WORDS.map((word, at) => `  else if (task.variant == ${at}) access<T, ${word}>(task, at, step);`).join("\n")}
}
`;

const RUN = `
#ifdef __CUDACC__
template <class T> __global__ void take_steps(Task task, Buffers at) {
  for (Wide step = threadIdx.x; step < task.count; step += blockDim.x) take_step<T>(task, at, step);
}
#endif

template <class T> void run(const Job& job) {
  Task task = {job.number[0], job.number[1], job.number[2]};
  Buffers at = {job.src<Wide>(0), job.src<unsigned>(1), job.dst<Wide>(0), job.dst(1)};
#ifdef __CUDACC__
  void* arguments[] = {&task, &at};
  if (task.action == do_atomic_set) return launched(cudaLaunchKernel(take_steps<T>, 1, 64, arguments, 0, stream));
#endif
  for (Wide step = 0; step < task.count; step++) take_step<T>(task, at, step);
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
  fma: "fma(a, b, c)",
};

/** The class is built on the functions on codes, so using it tests both. */
function expressionOf(operation: string): string {
  const [verb, unit] = operation.split("_") as [string, Unit];
  if (verb === "from")
    return `low_bytes<unsigned long long>(T(low_bytes<${C_TYPES[unit]}>(input)))`;
  if (verb === "as") return `low_bytes<unsigned long long>(static_cast<${C_TYPES[unit]}>(a))`;
  if (operation in VALUES) return `low_bytes<unsigned long long>(${VALUES[operation]})`;
  return FLAGS[operation] ?? `a.${operation}()`;
}

/** The body of a function of `operation`, `input`, and `a`, `b` and `c` of the type `T`. */
export function switchOver(operations: readonly string[]): string {
  const cases = operations.map((each, at) => `    case ${at}: return ${expressionOf(each)};`);
  return `  switch (operation) {\n${cases.join("\n")}\n  }\n  return 0;`;
}

function applier({ name, has }: TypeSubject): string {
  return `
template <> GOLDEN_INLINE Wide apply(Wide operation, Wide input, tested::${name}_t a, tested::${name}_t b, tested::${name}_t c) {
  using T = tested::${name}_t;
${switchOver(has)}
}`;
}

function usesOf({ subjects }: Suite<TypeSubject>): string {
  return PRELUDE + subjects.map(applier).join("\n");
}

export function routinesOf(suite: Suite<TypeSubject>): Routines {
  const bodies = new Map(suite.subjects.map(({ name }) => [name, `run<tested::${name}_t>(job);`]));
  return { prelude: usesOf(suite) + RUN, bodies };
}

/** Uses every operation and reference in device code. */
export function deviceProgram(suite: Suite<TypeSubject>): string {
  const kernels = suite.subjects.map(
    ({ name }) =>
      `__global__ void golden_use_${name}(Task task, Buffers at) { take_step<tested::${name}_t>(task, at, 0); }`,
  );
  return besideHeader(suite, [usesOf(suite), ...kernels].join("\n"));
}
