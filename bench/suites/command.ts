/** The installed command on one conversion, beside the first release's. It needs the git history. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ownRoot } from "../../generator/package/root.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { checkOutRelease, hasRelease, RELEASE } from "../harness/release.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

const PASSES = 9;
const CASES = [
  { title: "One conversion, default targets and tests", isFresh: true, most: 1 / 2 },
  { title: "The same again, unchanged", isFresh: false, most: 1 / 5 },
];

/** Packs a checkout, and gives an empty project that has installed the tarball. */
async function install(checkout: string, project: string): Promise<string> {
  mkdirSync(join(project, "specs"), { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  writeFileSync(join(project, "specs/one.yaml"), "conversions: [{ from: f32, to: e4m3 }]\n");
  const packed = await run("npm", ["pack", "--silent", "--pack-destination", project], {
    cwd: checkout,
  });
  const tarball = `./${String(packed).trim().split("\n").at(-1)}`;
  await run("npm", ["install", "--prefer-offline", "--no-audit", tarball], { cwd: project });
  return project;
}

async function secondsFor(cwd: string, isFresh: boolean): Promise<number> {
  const cache = join(cwd, "cache");
  for (const folder of isFresh ? [join(cwd, "generated"), cache] : [])
    rmSync(folder, { recursive: true, force: true });
  const env = { ...process.env, NARROWCAST_CACHE: cache };
  const start = performance.now();
  await run(join(cwd, "node_modules/.bin/narrowcast"), ["generate"], { cwd, env });
  return (performance.now() - start) / 1e3;
}

export const suite: Suite = async (context) => {
  if (!context.wantsCase("command")) return [];
  if (!hasRelease()) {
    context.log(`skipped: this checkout lacks commit ${RELEASE}`);
    return [];
  }
  const projects = [
    await install(ownRoot(), join(context.folder, "today")),
    await install(await checkOutRelease(context.folder), join(context.folder, "release")),
  ];
  const best = CASES.map(() => projects.map(() => Infinity));
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [row, { isFresh }] of CASES.entries()) {
      for (const [column, project] of projects.entries()) {
        best[row]![column] = Math.min(best[row]![column]!, await secondsFor(project, isFresh));
      }
    }
  }
  const rows = CASES.map(({ title, most }, row) => {
    const [today, release] = best[row] as [number, number];
    const verdict = `${today / release <= most ? "**Met**" : "**Missed**"}: at most ${most}`;
    return [
      title,
      `${rounded(today)} s`,
      `${rounded(release)} s`,
      rounded(today / release),
      verdict,
    ];
  });
  return [
    { name: "command", text: table(["Run", "Today", "First release", "Ratio", "Target"], rows) },
  ];
};
