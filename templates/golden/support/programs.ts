/** Runs the outside programs that the tests need. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function isOnPath(program: string): boolean {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  return folders.some((folder) => existsSync(join(folder, program)));
}

/** Resolves to the standard output, or rejects with what the program complained of. */
export function run(
  program: string,
  args: readonly string[],
  { cwd, input }: { cwd?: string; input?: Uint8Array } = {},
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { cwd, encoding: "buffer", maxBuffer: Infinity } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error === null) return resolve(stdout);
      const complaint = stderr.toString().slice(0, 4000) || error.message;
      reject(Object.assign(new Error(`${program} failed:\n${complaint}`), { code: error.code }));
    });
    // A program that dies early closes its input; its exit status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}
