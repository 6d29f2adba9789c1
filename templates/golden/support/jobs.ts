/** The one way in which tests call C++: a program of routines, which serves jobs on its standard input. */
import type { Machine } from "./machines.ts";
import { serve } from "./programs.ts";
import type { Files, Unit } from "./suite.ts";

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

export interface Routines {
  /** What the routines share. */
  readonly prelude?: string;
  /** By name, statements on a `job`: its `number[k]`, `src<T>(k)` and `dst<T>(k)`. */
  readonly bodies: ReadonlyMap<string, string>;
}

export interface Operand {
  readonly bytes: Uint8Array;
  /** The size of the entries by which a machine may skew it. Without one, it stays aligned. */
  readonly entry?: number | undefined;
  /** Whether a kernel may touch the whole 32-bit words that it lies in. */
  readonly inWords?: boolean;
}

export interface Job {
  readonly routine: string;
  readonly numbers?: readonly (number | boolean)[];
  readonly sources: readonly Operand[];
  readonly destinations: readonly Operand[];
}

export interface Program {
  /** The destinations afterwards. The machine's settings give one outcome, unless something is wrong. */
  run(job: Job): Promise<Uint8Array[][]>;
  close(): void;
}

/** Puts C++ beside a header. Its namespace has a name that no user's can. */
export function besideHeader({ stem, cudaNamespace }: Files, code: string): string {
  return `#include "${stem}.cuh"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
#define GOLDEN_INLINE __host__ __device__ inline
#else
#define GOLDEN_INLINE inline
#endif

namespace golden_ {
namespace tested = ::${cudaNamespace};
using Wide = unsigned long long;

template <class To, class From> GOLDEN_INLINE To low_bytes(From from) {
  To to{};
  memcpy(static_cast<void*>(&to), &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}
${code}
}
`;
}

const JOB = `
static unsigned skews[2];

[[noreturn]] inline void fail(const char* why) { std::fprintf(stderr, "%s\\n", why), std::abort(); }

inline Wide receive() {
  Wide number;
  if (std::fread(&number, sizeof number, 1, stdin) != 1) std::exit(0);
  return number;
}

#ifdef __CUDACC__
constexpr bool has_kernels = true;

// Not the default stream, so that work which goes there instead is seen.
[[maybe_unused]] static const cudaStream_t stream = cudaStreamPerThread;

inline void launched(cudaError_t error) {
  if (error != cudaSuccess) fail("a launch was refused");
}
#else
constexpr bool has_kernels = false;
#endif

// Bytes from standard input. A sanitizer sees overruns, and writes beside the bytes are seen here.
struct Buffer {
  Wide size, lead, end;
  unsigned char* base;

  void fill(unsigned skew) {
    size = receive(), lead = skew * receive();
    end = receive() && has_kernels ? (lead + size + 3) / 4 * 4 : lead + size;
    base = static_cast<unsigned char*>(std::memset(std::malloc(end), 0xa5, end));
    if (std::fread(base + lead, 1, size, stdin) != size) fail("a job was cut short");
  }

  void release() {
    for (Wide at = 0; at < end; at++) {
      if (at == lead) at += size;
      if (at < end && base[at] != 0xa5) fail("a byte beside an array was written");
    }
    std::free(base);
  }
};

struct Job {
  Wide* number;
  Buffer* buffers[2];

  template <class T = unsigned char> const T* src(int at) const { return array<T>(buffers[0][at]); }
  template <class T = unsigned char> T* dst(int at) const { return array<T>(buffers[1][at]); }
  template <class T> static T* array(const Buffer& buffer) { return reinterpret_cast<T*>(buffer.base + buffer.lead); }
};
`;

const ANSWER = `
static void answer(Wide routine) {
  const Wide numbers = receive(), counts[] = {receive(), receive()};
  const Job job = {new Wide[numbers], {new Buffer[counts[0]], new Buffer[counts[1]]}};
  for (Wide at = 0; at < numbers; at++) job.number[at] = receive();
  for (int role = 0; role < 2; role++) {
    for (Wide at = 0; at < counts[role]; at++) job.buffers[role][at].fill(skews[role]);
  }
  routines[routine](job);
  for (Wide at = 0; at < counts[1]; at++) std::fwrite(job.dst(int(at)), 1, job.buffers[1][at].size, stdout);
  for (int role = 0; role < 2; role++) {
    for (Wide at = 0; at < counts[role]; at++) job.buffers[role][at].release();
    delete[] job.buffers[role];
  }
  delete[] job.number;
}
`;

const MAIN = `
// A machine may define this, to act before and after each job.
#ifndef GOLDEN_AROUND_JOB
#define GOLDEN_AROUND_JOB(is_start)
#endif

int main(int, char** arguments) {
  for (int role = 0; role < 2; role++) golden_::skews[role] = unsigned(std::atoi(arguments[1 + role]));
  for (;;) {
    const auto routine = golden_::receive();
    GOLDEN_AROUND_JOB(true);
    golden_::answer(routine);
    GOLDEN_AROUND_JOB(false);
    // This last byte shows that the program lived through the whole job.
    std::fputc(0, stdout), std::fflush(stdout);
  }
}
`;

export function serverSource(files: Files, { prelude = "", bodies }: Routines): string {
  const entries = Array.from(bodies.values(), (body) => `  [](const Job& job) {\n${body}\n  },`);
  const table = `static void (*const routines[])(const Job&) = {\n${entries.join("\n")}\n  nullptr};`;
  return besideHeader(files, [JOB, prelude, table, ANSWER].join("\n")) + MAIN;
}

function wides(...numbers: (number | boolean)[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(numbers, BigInt).buffer);
}

export async function start(machine: Machine, files: Files, routines: Routines): Promise<Program> {
  const path = await machine.build(files.folder, serverSource(files, routines));
  const names = [...routines.bodies.keys()];
  const servers = machine.settings.map(({ skews, env, through = [] }) => {
    const [program, ...args] = [...through, path, ...skews.map(String)];
    return serve(program!, args, env);
  });
  return {
    async run({ routine, numbers = [], sources, destinations }) {
      if (!names.includes(routine)) throw new Error(`the program has no routine ${routine}`);
      const counts = [numbers, sources, destinations].map(({ length }) => length);
      const request = [
        wides(names.indexOf(routine), ...counts, ...numbers),
        ...[...sources, ...destinations].flatMap(({ bytes, entry = 0, inWords = false }) => [
          wides(bytes.length, entry, inWords),
          bytes,
        ]),
      ];
      const total = destinations.reduce((sum, { bytes }) => sum + bytes.length, 0);
      const replies = await Promise.all(servers.map((each) => each.ask(request, total + 1)));
      return replies
        .filter((reply, at) => at === 0 || Buffer.compare(reply, replies[0]!) !== 0)
        .map((reply) => {
          let offset = 0;
          return destinations.map(({ bytes }) => reply.slice(offset, (offset += bytes.length)));
        });
    },
    close: () => servers.forEach((each) => each.close()),
  };
}
