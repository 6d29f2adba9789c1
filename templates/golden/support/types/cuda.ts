/** Runs the generated CUDA types on the host. */
import { spawn } from "node:child_process";
import { join } from "node:path";
import { buildForHost, FAST_FLAGS, SANITIZER_FLAGS, type Built } from "../cuda.ts";
import { bytesOf } from "../typescript.ts";
import { ACTIONS, hostProgram, WORDS } from "./cpp.ts";
import { everyIndex, interleaved, wordsOf } from "./suite.ts";
import type { Access, NumberType, TypeBackend, TypeSession, TypeSuite } from "./suite.ts";

type Action = (typeof ACTIONS)[number];

interface Server {
  /** Rejects with what the program complained of, if it ends before it has answered. */
  ask(request: readonly Uint8Array[], replyBytes: number): Promise<Uint8Array>;
  close(): void;
}

function serve(path: string): Server {
  const child = spawn(path);
  const chunks: AsyncIterator<Buffer, undefined> = child.stdout[Symbol.asyncIterator]();
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  let complaint = "";
  child.stderr.on("data", (text) => (complaint += text));
  child.stdin.on("error", () => {});
  return {
    async ask(request, replyBytes) {
      for (const bytes of request) child.stdin.write(bytes);
      const reply = new Uint8Array(replyBytes);
      for (let filled = 0; filled < replyBytes;) {
        const { value } = await chunks.next();
        if (!value)
          throw new Error(`${path} ended with ${await ended}:\n${complaint.slice(0, 4000)}`);
        reply.set(value, filled);
        filled += value.length;
      }
      return reply;
    },
    close: () => void child.stdin.end(),
  };
}

function programSession(suite: TypeSuite, program: Built): TypeSession {
  const server = serve(program.path);
  const run = async (
    type: NumberType,
    action: Action,
    variant: number,
    inputs: Uint32Array,
    array: Uint8Array = new Uint8Array(0),
  ): Promise<{ results: Uint32Array; array: Uint8Array }> => {
    const number = suite.types.findIndex(({ name }) => name === type.name);
    const job = [number, ACTIONS.indexOf(action), variant, inputs.length / 2, array.length];
    const request = [BigUint64Array.from(job, BigInt), inputs, array].map(bytesOf);
    const reply = await server.ask(request, inputs.byteLength + array.length);
    const results = wordsOf(reply.subarray(0, inputs.byteLength));
    return { results, array: reply.slice(inputs.byteLength) };
  };
  const access = (word: number, get: Action, set: Action): Access => ({
    title: `${set} on ${WORDS[word]}`,
    async read(type, bytes) {
      const indices = everyIndex(type, bytes);
      return (await run(type, get, word, indices, bytes)).results.filter((_, at) => at % 2 === 0);
    },
    write: async (type, bytes, writes) =>
      (await run(type, set, word, interleaved(writes), bytes)).array,
  });
  return {
    has: () => true,
    async apply(type, calls) {
      const outputs: Uint32Array[] = [];
      for (const { name, inputs } of calls) {
        outputs.push((await run(type, "apply", type.has.indexOf(name), inputs)).results);
      }
      return outputs;
    },
    accesses: WORDS.flatMap((_, word) => [
      access(word, "get", "set"),
      access(word, "get", "atomic_set"),
      access(word, "factory_get", "factory_set"),
    ]),
    close() {
      server.close();
      program.remove();
    },
  };
}

function hostBackend(name: string, title: string, flags: readonly string[]): TypeBackend {
  return {
    name,
    title,
    async open(suite) {
      const all = [...flags, "-I", join(suite.folder, "cuda")];
      return programSession(suite, await buildForHost(hostProgram(suite), all));
    },
  };
}

export const cudaHost = hostBackend("cuda", "CUDA header on the host", FAST_FLAGS);

export const sanitized = hostBackend("sanitizers", "CUDA header under sanitizers", SANITIZER_FLAGS);
