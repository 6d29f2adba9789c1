/** `npm run bench`: runs every file of suites/, and prints its figures or writes them into the docs. */
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { describeMachine, writeFigures } from "./harness/report.ts";
import type { Context, Figure, Suite } from "./harness/suite.ts";
import { installPeers } from "./harness/tools.ts";

interface Flags {
  readonly only?: string;
  readonly write?: boolean;
  readonly install?: boolean;
}

const SUITES = new URL("suites/", import.meta.url);

process.env["NARROWCAST_FETCH_DRIVER"] ??= "1";

const program = new Command("npm run bench --")
  .description("Times narrowcast's output beside its peers, after checking every result.")
  .argument("[WORD...]", "suites to run, and words that a case's title must all have")
  .option("--only <pattern>", "run only the contestants whose names match")
  .option("--write", "rewrite the figures in docs/speed.md; words may only name suites")
  .option("--install", "first fetch the peers from conda-forge into the cache folder")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

const flags = program.opts<Flags>();
const names = readdirSync(SUITES).map((file) => file.replace(/\.ts$/, ""));
const named = names.filter((name) => program.args.includes(name));
const words = program.args.filter((word) => !names.includes(word));
if (flags.write && (flags.only !== undefined || words.length > 0)) {
  program.error(`--write needs whole suites: name some of ${names.join(", ")}, or none.`);
}
if (flags.install) installPeers();

const machine: Figure = { name: "machine", text: describeMachine() };
let hasRun = false;
for (const name of named.length > 0 ? named : names) {
  const figures = await runSuite(name);
  hasRun ||= figures.length > 0;
  for (const { name, text } of figures) if (!name?.endsWith(".svg")) console.log(`${text}\n`);
  if (flags.write && figures.some(({ name }) => name)) await writeFigures([...figures, machine]);
}
if (!hasRun) program.error(`No case has all of these words: ${program.args.join(" ")}`);
console.log(machine.text);

async function runSuite(name: string): Promise<Figure[]> {
  const { suite } = (await import(new URL(`${name}.ts`, SUITES).href)) as { suite: Suite };
  const context: Context = {
    folder: mkdtempSync(join(tmpdir(), "narrowcast-bench-")),
    words,
    wantsCase: (title) => words.every((word) => title.split(/,? /).includes(word)),
    wantsContestant: (contestant) => new RegExp(flags.only ?? "", "i").test(contestant),
    log: (message) => console.error(`${name}: ${message}`),
  };
  try {
    return await suite(context);
  } finally {
    rmSync(context.folder, { recursive: true, force: true });
  }
}
