/** Today's output beside the first release's, for the same specs. It needs the git history. */
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSpecs } from "../../generator/index.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { ARRAY_SPEC, MAIN_POWER, makeTask, PAIRS } from "../harness/arrays.ts";
import { blockEntries, blockTasks } from "../harness/blocks.ts";
import { bestOfPasses, withContest, type Entry, type Task } from "../harness/contest.ts";
import { generateInto } from "../harness/conversions.ts";
import { javascriptEntries, nodeCommand } from "../harness/entries.ts";
import { arrayCode, ourBuilds } from "../harness/host.ts";
import { checkOutRelease, hasRelease, RELEASE } from "../harness/release.ts";
import { plainName, table } from "../harness/report.ts";
import { subjectsOf } from "../harness/subjects.ts";
import type { Context, Suite } from "../harness/suite.ts";

/** A few per cent matter here, and on a shared machine equal code can differ by half after four. */
const PASSES = 16;
const BACKENDS = ["TypeScript", "Plain JS", "C++", "C++, native"];
const BLOCK_FORMATS = ["mxfp4", "mxfp8_e4m3", "nvfp4", "gguf_mxfp4", "gguf_q4_0", "gguf_q8_0"];

/** Copies a prepared folder, and puts the release's code for its spec in the place of today's. */
async function twinOf(folder: string, generator: string, spec: object): Promise<string> {
  const [twin, out] = [`${folder}-release`, `${folder}-out`];
  cpSync(folder, twin, { recursive: true });
  const path = join(twin, "timed.json");
  writeFileSync(path, JSON.stringify(spec));
  const args = ["generate", path, "--out", out, "--target", "ts,cuda", "--no-tests"];
  const [node, ...rest] = nodeCommand(generator, args);
  await run(node!, rest);
  for (const target of ["ts", "cuda"])
    cpSync(join(out, target), join(twin, target), { recursive: true });
  return twin;
}

async function ratiosOf(
  context: Context,
  tasks: readonly Task[],
  today: readonly Entry[],
  release: readonly Entry[],
): Promise<string[][]> {
  const entries = BACKENDS.flatMap((backend) =>
    [today, release].map((all): Entry => {
      const entry = all.find(({ name }) => plainName(name) === backend)!;
      return { ...entry, name: all === today ? backend : `${backend}, release` };
    }),
  );
  const best = await withContest(context, entries, (race) =>
    bestOfPasses(tasks, race, { passes: PASSES }),
  );
  return Array.from(best, ([{ name }, times]) => [
    name,
    ...BACKENDS.map((backend) => {
      const ratio = times.get(backend)! / times.get(`${backend}, release`)!;
      return Number.isNaN(ratio) ? "" : ratio.toFixed(2);
    }),
  ]);
}

async function arrayRows(
  context: Context,
  generator: string,
  names: string[],
): Promise<string[][]> {
  if (names.length === 0) return [];
  const today = await generateInto(join(context.folder, "arrays"), ARRAY_SPEC);
  const release = { ...today, folder: await twinOf(today.folder, generator, ARRAY_SPEC) };
  const [ours, theirs] = [today, release].map((each) => [
    ...javascriptEntries(each),
    ...ourBuilds(each.folder, arrayCode(each)),
  ]);
  const setting = { data: "subnormal", power: MAIN_POWER } as const;
  const tasks = names.map((name) => makeTask(today, name, setting));
  return ratiosOf(context, tasks, ours!, theirs!);
}

async function blockRows(
  context: Context,
  generator: string,
  names: string[],
): Promise<string[][]> {
  if (names.length === 0) return [];
  const folder = join(context.folder, "blocks");
  const spec = { blocks: names };
  await generateInto(folder, spec);
  const subjects = subjectsOf(loadSpecs([{ path: "timed.json", text: JSON.stringify(spec) }]));
  const tasks = await blockTasks(folder, subjects);
  const twin = await twinOf(folder, generator, spec);
  const [ours, theirs] = [folder, twin].map((root) => blockEntries(root, root, subjects));
  return ratiosOf(context, tasks, ours!, theirs!);
}

export const suite: Suite = async (context) => {
  const [conversions, blocks] = [
    PAIRS.map(({ from, to }) => `${from}_to_${to}`),
    BLOCK_FORMATS,
  ].map((names) => names.filter((name) => context.wantsCase(name))) as [string[], string[]];
  if (conversions.length + blocks.length === 0) return [];
  if (!hasRelease()) {
    context.log(`skipped: this checkout lacks commit ${RELEASE}`);
    return [];
  }
  const generator = join(await checkOutRelease(context.folder), "generator/cli/main.ts");
  const rows = [
    ...(await arrayRows(context, generator, conversions)),
    ...(await blockRows(context, generator, blocks)),
  ];
  return [{ text: table(["Task", ...BACKENDS], rows) }];
};
