/** Lets runs that share a spec or an output folder take turns. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../package/cache.ts";
import { canonicalPath } from "./paths.ts";

/** The lock of a run that was killed lapses after this. */
const STALE_MS = 10_000;
const POLL_MS = 100;

type Release = () => Promise<void>;

/** Locks lie among temporary files, so a refused run leaves nothing in the user's folders. */
async function turnAt(path: string): Promise<Release | undefined> {
  const { lock } = await import("proper-lockfile");
  const name = `narrowcast-${digest(path)}.lock`;
  for (;;) {
    try {
      return await lock(path, {
        stale: STALE_MS,
        lockfilePath: join(tmpdir(), name),
        realpath: false,
      });
    } catch (error) {
      // Where no lock can be made, as in a read-only container, a lone run must still work.
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") return undefined;
      await sleep(POLL_MS);
    }
  }
}

export async function whileLocked<Result>(
  paths: readonly string[],
  work: () => Result,
): Promise<Result> {
  const releases: (Release | undefined)[] = [];
  try {
    for (const path of new Set(paths.map(canonicalPath).sort())) releases.push(await turnAt(path));
    return work();
  } finally {
    for (const release of releases) await release?.();
  }
}
