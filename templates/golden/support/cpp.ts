/** Writes the C++ programs that call a generated header. */
import { callsOf, RANDOM_SIDE, type Call } from "./calls.ts";
import { vectorWords } from "./layout.ts";
import { besideHeader, serverSource } from "./machines.ts";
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

const HOST_PRELUDE = `
struct Job { Wide runner, count, seed, start, src_size, random_size, dst_size; };
struct Buffers { const char* src; const char* random; char* dst; };
struct Runner {
  void (*run)(const Job&, Buffers);
  // The bytes of each buffer that one call takes. An array's one call takes them all, an entry at a time.
  unsigned src_step, random_step, dst_step;
  bool is_array;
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
`;

const HOST_ANSWER = `
static bool answer() {
  Job job;
  if (!receive(job)) return false;
  const Runner& runner = runners[job.runner];
  const Buffer src(job.src_size, source, runner.src_step), random(job.random_size, source, 0),
      dst(job.dst_size, destination, runner.dst_step);
  for (Wide call = 0; call < (runner.is_array ? 1 : job.count); call++) {
    runner.run(job, {src.as<char>() + call * runner.src_step, random.as<char>() + call * runner.random_step,
                     dst.as<char>() + call * runner.dst_step});
  }
  dst.send();
  return true;
}
`;

export function cudaCalls(subject: Subject): Call[] {
  return callsOf(subject, (side) => side.native === true);
}

export function arraySymbol({ name }: Subject, launches = false): string {
  return `${name}_${launches ? "launch" : "array"}`;
}

/** The functions of the host program, in the order in which jobs number them. */
export function hostSymbols({ subjects }: Suite, launches = false): string[] {
  return subjects.flatMap((subject) => [
    ...cudaCalls(subject).map((call) => call.symbol),
    arraySymbol(subject, launches),
  ]);
}

export function hostProgram(suite: Suite, launches = false): string {
  const runners = suite.subjects.flatMap((subject) => [
    ...cudaCalls(subject).map((call) => callRunner(subject, call)),
    arrayRunner(subject, launches),
  ]);
  const table = `static const Runner runners[] = {\n${runners.join("\n")}\n};`;
  return serverSource(suite, HOST_PRELUDE + table + HOST_ANSWER);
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
  return besideHeader(suite, uses.join("\n"));
}

function callRunner(subject: Subject, call: Call): string {
  const { from, to, randomBits } = subject;
  const step = (side: Side): number => 4 * vectorWords(side, call.width ?? 1);
  const args = [`load<${typeOf(from, call)}>(at.src)`];
  if (randomBits) args.push(`load<${typeOf(RANDOM_SIDE, call)}>(at.random)`);
  return `  {[](const Job&, Buffers at) {
    store<${typeOf(to, call)}>(at.dst, ${step(to)}, tested::${call.symbol}(${args.join(", ")}));
  }, ${step(from)}, ${step(RANDOM_SIDE)}, ${step(to)}, false},`;
}

function arrayRunner(subject: Subject, launches: boolean): string {
  const [from, to] = [subject.from, subject.to].map(({ unit }) => C_TYPES[unit]);
  const args = [
    `reinterpret_cast<const ${from}*>(at.src)`,
    `reinterpret_cast<${to}*>(at.dst)`,
    "job.count",
    ...(launches ? ["stream"] : []),
    ...(subject.randomBits ? ["unsigned(job.seed)", "job.start"] : []),
  ];
  const call = `tested::${arraySymbol(subject, launches)}(${args.join(", ")})`;
  return `  {[](const Job& job, Buffers at) {
    ${launches ? `launched(${call})` : call};
  }, sizeof(${from}), 0, sizeof(${to}), true},`;
}

function typeOf(side: Side, { onValues, width }: Call): string {
  const code = C_TYPES[side.bits > 32 ? "u64" : "u32"];
  const lane = onValues && side.native ? C_TYPES[side.unit] : code;
  if (width === undefined) return lane;
  if (side.stride >= 32) return `tested::vec<${lane}, ${width}>`;
  const words = vectorWords(side, width);
  return words === 1 ? code : `tested::vec<${code}, ${words}>`;
}
