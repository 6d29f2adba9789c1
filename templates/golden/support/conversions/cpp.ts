/** Writes the C++ that calls a header's conversions. */
import { besideHeader, C_TYPES, type Routines } from "../jobs.ts";
import { vectorWords } from "../layout.ts";
import { has, type Side, type Suite } from "../suite.ts";
import { callsOf, RANDOM_SIDE, type Call } from "./calls.ts";
import type { Conversion } from "./subject.ts";

/** The C++ that names a conversion's function. */
export type Callee = (symbol: string) => string;

const inHeader: Callee = (symbol) => `tested::${symbol}`;

const PRELUDE = `
template <class T> static T load(const unsigned char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Promised, class T> static void store(unsigned char* bytes, unsigned size, const T& value) {
  static_assert(std::is_same<Promised, T>::value, "the result has another type than promised");
  std::memset(bytes, 0, size);
  std::memcpy(bytes, &value, size < sizeof value ? size : sizeof value);
}
`;

export function cudaCalls(subject: Conversion): Call[] {
  return callsOf(subject, (side) => side.native === true);
}

export function arraySymbol({ name }: Conversion, launches: boolean): string {
  return `${name}_${launches ? "launch" : "array"}`;
}

export function routinesOf(
  { subjects }: Suite<Conversion>,
  launches = false,
  callee = inHeader,
): Routines {
  const bodies = new Map<string, string>();
  for (const subject of subjects) {
    for (const call of cudaCalls(subject)) bodies.set(call.symbol, callEach(subject, call, callee));
    if (has(subject, launches ? "kernel" : "array"))
      bodies.set(arraySymbol(subject, launches), callArray(subject, launches, callee));
  }
  return { prelude: PRELUDE, bodies };
}

/** A kernel that uses every function of a conversion. */
export function deviceKernel(subject: Conversion, callee = inHeader): string {
  const calls = cudaCalls(subject).map((call, index) => {
    const slot = (side: Side, at: number): string =>
      `*static_cast<${typeOf(side, call)}*>(slots[${3 * index + at}])`;
    const args = [slot(subject.from, 0), ...(subject.randomBits ? [slot(RANDOM_SIDE, 1)] : [])];
    return `  ${slot(subject.to, 2)} = ${callee(call.symbol)}(${args.join(", ")});`;
  });
  return `__global__ void golden_use_${subject.name}(void** slots) {\n${calls.join("\n")}\n}`;
}

export function deviceLauncher(subject: Conversion, callee = inHeader): string {
  const { name, from, to, randomBits } = subject;
  return `cudaError_t golden_launch_${name}(const ${C_TYPES[from.unit]}* src, ${C_TYPES[to.unit]}* dst) {
  return ${callee(`${name}_launch`)}(src, dst, 1000, nullptr${randomBits ? ", 1, 2" : ""});
}`;
}

export function deviceUses({ subjects }: Suite<Conversion>, callee = inHeader): string {
  const launched = subjects.filter((each) => has(each, "kernel"));
  return [
    ...subjects.map((each) => deviceKernel(each, callee)),
    ...launched.map((each) => deviceLauncher(each, callee)),
  ].join("\n");
}

export function deviceProgram(suite: Suite<Conversion>): string {
  return besideHeader(suite, deviceUses(suite));
}

function callEach({ from, to, randomBits }: Conversion, call: Call, callee: Callee): string {
  const step = (side: Side): number => 4 * vectorWords(side, call.width ?? 1);
  const args = [from, ...(randomBits ? [RANDOM_SIDE] : [])].map(
    (side, at) => `load<${typeOf(side, call)}>(job.src(${at}) + call * ${step(side)})`,
  );
  return `for (Wide call = 0; call < job.number[0]; call++) {
  store<${typeOf(to, call)}>(job.dst(0) + call * ${step(to)}, ${step(to)}, ${callee(call.symbol)}(${args.join(", ")}));
}`;
}

function callArray(subject: Conversion, launches: boolean, callee: Callee): string {
  const args = [
    `job.src<${C_TYPES[subject.from.unit]}>(0)`,
    `job.dst<${C_TYPES[subject.to.unit]}>(0)`,
    "job.number[0]",
    ...(launches ? ["stream"] : []),
    ...(subject.randomBits ? ["unsigned(job.number[1])", "job.number[2]"] : []),
  ];
  const call = `${callee(arraySymbol(subject, launches))}(${args.join(", ")})`;
  return launches ? `launched(${call});` : `${call};`;
}

function typeOf(side: Side, { onValues, width }: Call): string {
  const code = C_TYPES[side.bits > 32 ? "u64" : "u32"];
  const lane = onValues && side.native ? C_TYPES[side.unit] : code;
  if (width === undefined) return lane;
  if (side.stride >= 32) return `tested::vec<${lane}, ${width}>`;
  const words = vectorWords(side, width);
  return words === 1 ? code : `tested::vec<${code}, ${words}>`;
}
