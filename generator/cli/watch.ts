/**
 * Repeats a job whenever its files change. It polls: file events get lost when an editor saves by
 * renaming, when a folder is replaced, and on network drives.
 */
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Terminal } from "./terminal.ts";

const POLL_MS = 200;

export async function watch(
  listFiles: () => readonly string[],
  job: () => Promise<void>,
  terminal: Terminal,
): Promise<never> {
  let done: string | undefined;
  let previous = snapshot(listFiles);
  for (;;) {
    // Files must hold still for one poll, so that a save in progress is not read.
    await sleep(POLL_MS);
    const current = snapshot(listFiles);
    if (current === previous && current !== done) {
      done = current;
      await job().catch((error: unknown) => terminal.report(error));
      terminal.print("Watching for changes. Ctrl+C stops.");
    }
    previous = current;
  }
}

function snapshot(listFiles: () => readonly string[]): string {
  try {
    const stamps = listFiles().map((path) => {
      const { ino, size, ctimeMs } = statSync(path);
      return [path, ino, size, ctimeMs];
    });
    return JSON.stringify(stamps);
  } catch (error) {
    // The job meets the same fault and reports it.
    return String(error);
  }
}
