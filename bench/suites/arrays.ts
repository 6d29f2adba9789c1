/** Arrays to and from f32, beside every peer. */
import { ARRAY_SPEC, MAIN_POWER, makeTask, PAIRS, type Setting } from "../harness/arrays.ts";
import { chart } from "../harness/chart.ts";
import { bestOfPasses, withContest, type Entry, type Times } from "../harness/contest.ts";
import { generateInto } from "../harness/conversions.ts";
import { hasWeights } from "../harness/data.ts";
import { hostEntries, javascriptEntries, pythonEntries } from "../harness/entries.ts";
import { rounded, table } from "../harness/report.ts";
import type { Figure, Suite } from "../harness/suite.ts";
import { targetTable } from "../harness/targets.ts";

type Results = Map<string, Times>;

const SETTINGS: readonly Setting[] = [
  { data: "subnormal", power: MAIN_POWER },
  { data: "normal", power: MAIN_POWER },
  { data: "weights", power: MAIN_POWER },
  { data: "subnormal", power: 12 },
  { data: "subnormal", power: 24 },
];

const titleOf = ({ data, power }: Setting): string => `${data} 2^${power}`;

function timesTable(entries: readonly Entry[], results: Results, corner: string): string {
  const tasks = [...results.keys()];
  const rows = entries
    .map(({ name }) => [name, ...tasks.map((task) => rounded(results.get(task)!.get(name)))])
    .filter(([, ...cells]) => cells.some(Boolean));
  const heading = (task: string): string =>
    task
      .replace("f32_to_", "to ")
      .replace(/(.*)_to_f32/, "from $1")
      .replace("_to_", " to ");
  return table([corner, ...tasks.map(heading)], rows);
}

function speedChart(results: Results): Figure[] {
  const shown = (task: string): [string, Times] => [
    task.replace("_to_", " to "),
    new Map([...results.get(task)!].filter(([name]) => !/new Node|SSE2|JS copy/.test(name))),
  ];
  const tasks = ["f32_to_f16", "f32_to_e4m3"].filter((task) => results.has(task));
  const title = "Billions of elements a second: 2^20 elements, many of them subnormal, one thread";
  return [{ name: "speed.svg", text: chart(title, new Map(tasks.map(shown))) }];
}

export const suite: Suite = async (context) => {
  const cases = SETTINGS.flatMap((setting) =>
    PAIRS.map(({ from, to }) => ({ setting, name: `${from}_to_${to}` })),
  ).filter(({ setting, name }) => context.wantsCase(`${name} ${titleOf(setting)}`));
  if (cases.length === 0) return [];

  const generated = await generateInto(context.folder, ARRAY_SPEC);
  const entries = [...javascriptEntries(generated), ...hostEntries(generated), ...pythonEntries()];
  const results = new Map(
    cases.map(({ setting }): [string, Results] => [titleOf(setting), new Map()]),
  );
  const runnable = cases.filter(({ setting }) => setting.data !== "weights" || hasWeights);
  const best = await withContest(context, entries, (race) =>
    bestOfPasses(runnable, ({ setting, name }) => {
      context.log(`${name} ${titleOf(setting)}`);
      return race(makeTask(generated, name, setting));
    }),
  );
  for (const [{ setting, name }, times] of best) results.get(titleOf(setting))!.set(name, times);

  const main = results.get(titleOf(SETTINGS[0]!));
  const contestants = entries.map(({ name, about, command }) => [
    name,
    command ? about : `**missing:** ${about}`,
  ]);
  return [
    { name: "contestants", text: table(["Contestant", "Version and method"], contestants) },
    ...[...results].map(([title, times]) => ({
      name: title,
      text: times.size > 0 ? timesTable(entries, times, title) : "The weights are missing.",
    })),
    { name: "targets", text: targetTable(results) },
    ...(main ? speedChart(main) : []),
  ];
};
