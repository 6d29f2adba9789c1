/** The first release, from the git history. */
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ownRoot } from "../../generator/package/root.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { outputOf } from "./tools.ts";

export const RELEASE = "06e9546";

export function hasRelease(): boolean {
  return outputOf("git", "-C", ownRoot(), "cat-file", "-t", RELEASE) === "commit";
}

/** Gives its root. It shares today's node_modules. */
export async function checkOutRelease(folder: string): Promise<string> {
  const [root, archive] = [join(folder, "source"), join(folder, "source.tar")];
  mkdirSync(root);
  await run("git", ["-C", ownRoot(), "archive", "-o", archive, RELEASE]);
  await run("tar", ["-xf", archive, "-C", root]);
  symlinkSync(join(ownRoot(), "node_modules"), join(root, "node_modules"), "junction");
  return root;
}
