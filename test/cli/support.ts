import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterEach, beforeEach } from "vitest";
import { runCommandLine } from "../../generator/cli/program.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The arguments that make Node run the command line from source, in any folder. */
export const NODE_ARGS = [
  "--import",
  pathToFileURL(createRequire(import.meta.url).resolve("tsx")).href,
  join(ROOT, "generator/cli/main.ts"),
];

/** Runs each test of the calling file in an empty folder of its own. */
export function inScratchFolder() {
  let folder;
  beforeEach(() => {
    folder = fs.mkdtempSync(join(tmpdir(), "narrowcast-cli-"));
    process.chdir(folder);
  });
  afterEach(() => {
    process.chdir(ROOT);
    fs.rmSync(folder, { recursive: true, force: true });
  });
}

/** Runs a command line, given as one string, in this process. */
export async function narrowcast(line, ...more) {
  const heard = { stdout: "", stderr: "" };
  const status = await runCommandLine([...line.split(" ").filter(Boolean), ...more], {
    stdout: { write: (text) => (heard.stdout += text) },
    stderr: { write: (text) => (heard.stderr += text) },
  });
  return { status, ...heard };
}

/** Starts a command line as a process. `output()` is all that it has said so far. */
export function start(line) {
  const child = spawn(process.execPath, [...NODE_ARGS, ...line.split(" ")]);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  const exited = new Promise((resolve) => child.on("close", resolve));
  return { child, exited, output: () => output };
}

export function write(path, text) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
}

export function read(path) {
  return fs.readFileSync(path, "utf8");
}

/** Everything below a folder: each file's text, and null for each folder. */
export function tree(folder = ".") {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    entries.map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [relative(folder, path), entry.isFile() ? read(path) : null];
    }),
  );
}

export function specOf(...pairs) {
  const entries = pairs.map((pair) => `  - { from: ${pair.replace(":", ", to: ")} }\n`);
  return `conversions:\n${entries.join("")}`;
}

/** The fenced samples of one language in a Markdown page. */
export function samples(page, language) {
  const blocks = [...page.matchAll(/^```(\w+)\n([^]*?)^```/gm)];
  return blocks.filter((block) => block[1] === language).map((block) => block[2]);
}
