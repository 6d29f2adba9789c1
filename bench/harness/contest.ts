/**
 * Times contestants, each in a process of its own, in interleaved rounds.
 *
 * A process answers each line of tab-separated words with one line:
 *   prepare TASK COUNT REPEATS SRC_FILE EXPECTED_FILE   "right", "wrong" or "unsupported"
 *   time                                                its best nanoseconds per element
 * Its arrays hold the files' contents REPEATS times over, which makes COUNT elements.
 * Each starts on a page, so that no ratio depends on where an allocator put it.
 */
import { spawn, type ChildProcess } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Context } from "./suite.ts";

export interface Entry {
  readonly name: string;
  /** Gives the command line of its process, building it if need be; absent when it cannot run. */
  readonly command?: (() => readonly string[] | Promise<readonly string[]>) | undefined;
  /** What it lacks, or else its version and method. */
  readonly about: string;
  /** Whether it is known to give other bits on a task. Any other difference stops the run. */
  readonly differsOn?: (task: string) => boolean;
}

export interface Task {
  readonly name: string;
  readonly count: number;
  readonly repeats: number;
  readonly src: Uint8Array;
  readonly expected: Uint8Array;
}

/** Nanoseconds per element, by contestant. */
export type Times = ReadonlyMap<string, number>;

/** By task. */
export type Results = ReadonlyMap<string, Times>;
/** Times all the contestants, or those named. */
export type Race = (task: Task, only?: readonly string[]) => Promise<Times>;

const ROUNDS = 6;
/** A shared machine is slow for seconds at a time, so each task is also timed again later. */
const PASSES = 3;
/** A ratio near its limit gets up to this many more, until they have taken this long. */
const EXTRA = { passes: 9, milliseconds: 1000 };
/** A contestant that has taken this long on a task has been timed well enough. */
const ENOUGH_MILLISECONDS = 80;

class Contestant {
  readonly entry: Entry;
  private readonly child: ChildProcess;
  private readonly replies: AsyncIterator<string, undefined>;

  constructor(entry: Entry, [program, ...args]: readonly string[]) {
    const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
    this.entry = entry;
    this.child = spawn(program!, args, { env, stdio: ["pipe", "pipe", "inherit"] });
    this.replies = createInterface(this.child.stdout!)[Symbol.asyncIterator]();
  }

  async ask(line: string): Promise<string> {
    this.child.stdin!.write(`${line}\n`);
    const { value } = await this.replies.next();
    if (value === undefined) throw new Error(`${this.entry.name} ended during "${line}"`);
    return value;
  }

  close(): void {
    this.child.stdin!.end();
  }
}

/** Starts the wanted contestants, and stops them when `body` is done. */
export async function withContest<Result>(
  context: Context,
  entries: readonly Entry[],
  body: (race: Race) => Promise<Result>,
): Promise<Result> {
  const wanted = entries.filter(({ name }) => context.wantsContestant(name));
  for (const { name, about, command } of wanted) if (!command) context.log(`no ${name}: ${about}`);
  const present = wanted.filter(({ command }) => command);
  const commands = await Promise.all(present.map(async ({ command }) => command!()));
  const contestants = present.map((entry, at) => new Contestant(entry, commands[at]!));
  try {
    return await body((task, only) => {
      context.log(task.name);
      const chosen = contestants.filter(({ entry }) => only?.includes(entry.name) ?? true);
      return race(context.folder, chosen, task);
    });
  } finally {
    for (const contestant of contestants) contestant.close();
  }
}

interface Passes<Item> {
  readonly passes?: number;
  /** The contestants that need extra passes on an item, given their best times so far. */
  readonly unsettled?: (item: Item, times: Times) => readonly string[];
}

/** Each item's best times, over several passes through all of them. */
export async function bestOfPasses<Item>(
  items: readonly Item[],
  time: (item: Item, only?: readonly string[]) => Promise<Times>,
  { passes = PASSES, unsettled = () => [] }: Passes<Item> = {},
): Promise<Map<Item, Times>> {
  const best = new Map(items.map((item) => [item, new Map<string, number>()]));
  const spent = new Map(items.map((item) => [item, 0]));
  for (let pass = 0; pass < passes + EXTRA.passes; pass++) {
    for (const [item, times] of best) {
      const only = pass < passes ? undefined : unsettled(item, times);
      if (only?.length === 0 || spent.get(item)! > EXTRA.milliseconds) continue;
      const start = performance.now();
      for (const [name, taken] of await time(item, only)) {
        times.set(name, Math.min(taken, times.get(name) ?? Infinity));
      }
      if (only) spent.set(item, spent.get(item)! + performance.now() - start);
    }
  }
  return best;
}

async function race(folder: string, all: readonly Contestant[], task: Task): Promise<Times> {
  writeFileSync(join(folder, "src.bin"), task.src);
  writeFileSync(join(folder, "expected.bin"), task.expected);
  const files = `${join(folder, "src.bin")}\t${join(folder, "expected.bin")}`;
  const request = ["prepare", task.name, task.count, task.repeats, files].join("\t");
  const verdicts = await Promise.all(all.map((contestant) => contestant.ask(request)));
  const wrong = all.find(
    ({ entry }, at) => verdicts[at] === "wrong" && !entry.differsOn?.(task.name),
  );
  if (wrong) throw new Error(`${wrong.entry.name} gave wrong results for ${task.name}`);

  const times = new Map<string, number>();
  const spent = new Map(all.filter((_, at) => verdicts[at] !== "unsupported").map((c) => [c, 0]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [contestant, milliseconds] of spent) {
      const { name } = contestant.entry;
      if (milliseconds > ENOUGH_MILLISECONDS) continue;
      const time = Number(await contestant.ask("time"));
      times.set(name, Math.min(time, times.get(name) ?? Infinity));
      spent.set(contestant, milliseconds + (time * task.count) / 1e6);
    }
  }
  return times;
}
