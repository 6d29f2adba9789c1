/** The ways in which a generated header is built and run. */
import { buildForHost } from "./builds.ts";
import { isOnPath, serve } from "./programs.ts";
import type { Files } from "./suite.ts";

/** One way to run a program. */
export interface Setting {
  /** How many entries past a multiple of 16 bytes sources and destinations start. */
  readonly skews: readonly [source: number, destination: number];
  readonly env?: Readonly<Record<string, string>>;
}

export interface Machine {
  /** How NARROWCAST_SKIP names it. */
  readonly name: string;
  readonly title: string;
  /** Whether `_launch` functions take the place of those on host arrays. */
  readonly launches?: boolean;
  /** Every check runs under each. */
  readonly settings: readonly Setting[];
  unavailable?(): string | undefined;
  /** Gives the path of the program. */
  build(folder: string, source: string): Promise<string>;
}

export interface Program {
  /** The distinct replies under the machine's settings: one, unless something is wrong. */
  ask(request: readonly Uint8Array[], replyBytes: number): Promise<Uint8Array[]>;
  close(): void;
}

/** What a user who wants speed would pass, so that guarded SIMD paths run too. */
export const FAST_FLAGS = ["-O2", ...(process.arch === "x64" ? ["-march=native"] : [])];

export const SANITIZER_FLAGS = ["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

export function hostMachine(name: string, title: string, flags: readonly string[]): Machine {
  return {
    name,
    title,
    // The skew keeps SIMD code from counting on more alignment than the entries have.
    settings: [{ skews: [1, 1] }],
    build: (folder, source) => buildForHost(folder, source, flags),
  };
}

export const cudaHost = hostMachine("cuda", "CUDA header on the host", FAST_FLAGS);

export const sanitized = hostMachine("sanitizers", "CUDA header under sanitizers", SANITIZER_FLAGS);

export const nvcc = {
  name: "nvcc",
  unavailable: () => (isOnPath("nvcc") ? undefined : "nvcc is not on the PATH"),
};

/** Puts C++ beside a header. Its namespace has a name that no user's can. */
export function besideHeader({ stem, cudaNamespace }: Files, code: string): string {
  return `#include "${stem}.cuh"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <type_traits>

namespace golden_ {
namespace tested = ::${cudaNamespace};
using Wide = unsigned long long;
${code}
}
`;
}

const BUFFERS = `
enum Role { source, destination };
static unsigned skews[2];

template <class T> static bool receive(T& job) { return std::fread(&job, sizeof job, 1, stdin) == 1; }

// Bytes from standard input. A sanitizer sees overruns, and writes before the start are seen here.
class Buffer {
 public:
  Buffer(Wide length, Role role, unsigned entry_bytes, unsigned spare = 0)
      : size(length), lead(skews[role] * entry_bytes),
        base(static_cast<unsigned char*>(std::malloc(lead + size + spare))) {
    std::memset(base, 0xa5, lead);
    if (std::fread(base + lead, 1, size, stdin) != size) std::abort();
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() {
    for (unsigned at = 0; at < lead; at++) {
      if (base[at] != 0xa5) std::fputs("a byte before an array was written\\n", stderr), std::abort();
    }
    std::free(base);
  }

  template <class T = unsigned char> T* as() const { return reinterpret_cast<T*>(base + lead); }
  void send() const { std::fwrite(as(), 1, size, stdout); }

 private:
  const Wide size;
  const unsigned lead;
  unsigned char* const base;
};

#ifdef __CUDACC__
// Not the default stream, so that work which goes there instead is seen.
[[maybe_unused]] static const cudaStream_t stream = cudaStreamPerThread;

inline void launched(cudaError_t error) {
  if (error != cudaSuccess) std::fputs("a launch was refused\\n", stderr), std::abort();
}
#endif
`;

const MAIN = `
// A machine may define this, to act before and after each job.
#ifndef GOLDEN_AROUND_JOB
#define GOLDEN_AROUND_JOB(is_start)
#endif

int main(int, char** arguments) {
  for (int role = 0; role < 2; role++) golden_::skews[role] = unsigned(std::atoi(arguments[1 + role]));
  for (;;) {
    GOLDEN_AROUND_JOB(true);
    if (!golden_::answer()) return 0;
    GOLDEN_AROUND_JOB(false);
    // This last byte shows that the program lived through the whole job.
    std::fputc(0, stdout), std::fflush(stdout);
  }
}
`;

/** `code` defines `bool answer()`, which serves one job, or gives false at the end of the input. */
export function serverSource(files: Files, code: string): string {
  return besideHeader(files, BUFFERS + code) + MAIN;
}

export async function start(machine: Machine, files: Files, source: string): Promise<Program> {
  const path = await machine.build(files.folder, source);
  const servers = machine.settings.map(({ skews, env }) => serve(path, skews.map(String), env));
  return {
    async ask(request, replyBytes) {
      const replies = await Promise.all(servers.map((each) => each.ask(request, replyBytes + 1)));
      return replies
        .filter((reply, at) => at === 0 || Buffer.compare(reply, replies[0]!) !== 0)
        .map((reply) => reply.subarray(0, replyBytes));
    },
    close: () => servers.forEach((each) => each.close()),
  };
}

/** Numbers as a job's header has them. */
export function wides(...numbers: (number | boolean)[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(numbers, BigInt).buffer);
}
