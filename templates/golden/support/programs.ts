/** Runs the outside programs that the tests need. */
import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

export function cacheFolder(): string {
  const { NARROWCAST_CACHE, XDG_CACHE_HOME } = process.env;
  return NARROWCAST_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "narrowcast");
}

export function isOnPath(program: string): boolean {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  return folders.some((folder) => existsSync(join(folder, program)));
}

function failure(program: string, signal: string | null | undefined, complaint: string): Error {
  const how = signal ? `was ended by ${signal}` : "failed";
  return new Error(`${program} ${how}:\n${complaint.slice(0, 4000)}`);
}

/** Resolves to the standard output, or rejects with what the program complained of. */
export function run(
  program: string,
  args: readonly string[],
  { cwd, env, input }: { cwd?: string; env?: NodeJS.ProcessEnv; input?: Uint8Array } = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env, encoding: "buffer", maxBuffer: Infinity } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error === null) return resolve(stdout);
      const complaint = stderr.toString() || error.message;
      reject(Object.assign(failure(program, error.signal, complaint), { code: error.code }));
    });
    // A program that dies early closes its input; its exit status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

export interface Server {
  /** Rejects with what the program complained of, if it ends before it has answered. */
  ask(request: readonly Uint8Array[], replyBytes: number): Promise<Uint8Array>;
  close(): void;
}

/** Starts a program that answers requests on its standard input. */
export function serve(
  program: string,
  args: readonly string[],
  env: Readonly<Record<string, string>> = {},
): Server {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  const chunks: AsyncIterator<Buffer, undefined> = child.stdout[Symbol.asyncIterator]();
  let complaint = "";
  child.stderr.on("data", (text) => (complaint += text));
  child.stdin.on("error", () => {});
  const ended = new Promise<Error>((resolve) => {
    child.on("close", (_, signal) => resolve(failure(program, signal, complaint)));
    child.on("error", resolve);
  });
  return {
    async ask(request, replyBytes) {
      for (const bytes of request) child.stdin.write(bytes);
      const reply = new Uint8Array(replyBytes);
      for (let filled = 0; filled < replyBytes;) {
        const { value } = await chunks.next();
        if (!value) throw await ended;
        reply.set(value, filled);
        filled += value.length;
      }
      return reply;
    },
    close: () => void child.stdin.end(),
  };
}
