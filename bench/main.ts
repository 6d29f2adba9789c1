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

const program = new Command("npm run bench --")
  .description("Times narrowcast's output beside its peers, after checking every result.")
  .argument("[WORD...]", "run only the cases whose titles have all of these words")
  .option("--only <pattern>", "run only the contestants whose names match")
  .option("--write", "rewrite the figures in docs/speed.md; words may only name a suite")
  .option("--install", "first fetch the peers from conda-forge into the cache folder")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

const flags = program.opts<Flags>();
const words = program.args;
const names = readdirSync(SUITES).map((file) => file.replace(/\.ts$/, ""));
if (flags.write && (flags.only !== undefined || words.some((word) => !names.includes(word)))) {
  program.error(`--write needs whole suites: name one of ${names.join(", ")}, or none.`);
}
if (flags.install) installPeers();

const figures: Figure[] = [];
for (const name of names) figures.push(...(await runSuite(name)));
if (figures.length === 0) program.error(`No case has all of these words: ${words.join(" ")}`);

figures.push({ name: "machine", text: describeMachine() });
for (const { name, text } of figures) if (!name.endsWith(".svg")) console.log(`${text}\n`);
if (flags.write) await writeFigures(figures);

async function runSuite(name: string): Promise<Figure[]> {
  const { suite } = (await import(new URL(`${name}.ts`, SUITES).href)) as { suite: Suite };
  const context: Context = {
    folder: mkdtempSync(join(tmpdir(), "narrowcast-bench-")),
    wantsCase: (title) => words.every((word) => `${name} ${title}`.split(/,? /).includes(word)),
    wantsContestant: (contestant) => new RegExp(flags.only ?? "", "i").test(contestant),
    log: (message) => console.error(`${name}: ${message}`),
  };
  try {
    return await suite(context);
  } finally {
    rmSync(context.folder, { recursive: true, force: true });
  }
}
