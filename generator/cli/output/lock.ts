/** Lets runs that share a spec or an output folder take turns. */
import { createHash } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UsageError } from "../terminal.ts";
import { canonicalPath } from "./paths.ts";

/** The lock of a run that was killed lapses after `stale`. Others wait for up to a minute. */
const WAITING = { stale: 10_000, retries: { retries: 600, minTimeout: 100, factor: 1 } };

/** The locks lie among temporary files, so a refused run leaves nothing in the user's folders. */
export async function whileLocked<Result>(
  paths: readonly string[],
  work: () => Result,
): Promise<Result> {
  const { lock } = await import("proper-lockfile");
  const releases: (() => Promise<void>)[] = [];
  try {
    for (const path of new Set(paths.map(canonicalPath).sort())) {
      const lockfilePath = join(
        tmpdir(),
        `narrowcast-${createHash("sha256").update(path).digest("hex")}.lock`,
      );
      const refuse = (error: Error): never => {
        throw new UsageError(
          `cannot get a turn to write ${path}: ${error.message}`,
          "Run this again once other runs have ended.",
        );
      };
      releases.push(await lock(path, { ...WAITING, lockfilePath, realpath: false }).catch(refuse));
    }
    return work();
  } finally {
    for (const release of releases) await release();
  }
}
