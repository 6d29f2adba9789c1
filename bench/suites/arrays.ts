/** Arrays to and from f32, beside every peer. */
import { ARRAY_SPEC, MAIN_POWER, makeTask, PAIRS, type Setting } from "../harness/arrays.ts";
import { chart } from "../harness/chart.ts";
import { bestOfPasses, withContest, type Results, type Times } from "../harness/contest.ts";
import { generateInto } from "../harness/conversions.ts";
import { hasWeights } from "../harness/data.ts";
import { javascriptEntries, pythonEntries } from "../harness/entries.ts";
import { arrayCode, arrayPeers, memcpyEntry, ourBuilds } from "../harness/host.ts";
import { contestantsTable, pageTable, timesTable } from "../harness/report.ts";
import type { Figure, Suite } from "../harness/suite.ts";
import {
  peerTable,
  unsettled,
  verdicts,
  type Comparison,
  type Target,
} from "../harness/targets.ts";

const MAIN: Setting = { data: "subnormal", power: MAIN_POWER };
/** Each runs only if a word names its data or its size. */
const OTHERS: readonly Setting[] = [
  { data: "normal", power: MAIN_POWER },
  { data: "weights", power: MAIN_POWER },
  { data: "subnormal", power: 12 },
  { data: "subnormal", power: 24 },
];

const TO_F16 = ["f32 to f16", /^f32_to_f16$/] as const;
const TARGETS: readonly Target[] = [
  { ours: "**Plain JS**", peer: "@petamoriken/float16", faster: 6, on: TO_F16 },
  { ours: "**Plain JS**", peer: "three.js", faster: 2.3, on: TO_F16 },
  { ours: "**Scalar**", peer: "f16round", faster: 3.5, on: ["f64 to f16", /^f64/] },
];

const F16 = ["f16", /^f32_to_f16|^f16/] as const;
const NARROW = ["fp8, fp4", /e4m3|e2m1/] as const;
const COMPARISONS: readonly Comparison[] = [
  { ours: "**TypeScript**", peer: "@petamoriken/float16", on: F16 },
  { ours: "**TypeScript, new Node**", peer: "Float16Array", on: F16 },
  { ours: "**TypeScript**", peer: "ml_dtypes", on: NARROW },
  { ours: "**C++**", peer: "PyTorch", on: ["f16, bf16", /f32_.*f16|f16_.*f32/] },
  { ours: "**C++**", peer: "PyTorch", on: ["e4m3", /e4m3/] },
  { ours: "**C++**", peer: "NVIDIA's headers", on: NARROW },
];

const SHOWN = /^f32_to_(f16|bf16|e4m3|e2m1)|^(f16|e4m3)_/;

const wordsOf = ({ data, power }: Setting): string[] => [data, `2^${power}`];

function speedChart(results: Results): Figure {
  const shown = (task: string): [string, Times] => [
    task.replace("_to_", " to "),
    new Map([...results.get(task)!].filter(([name]) => !/new Node|native|JS copy/.test(name))),
  ];
  const tasks = ["f32_to_f16", "f32_to_e4m3"].filter((task) => results.has(task));
  const title = "Billions of elements a second: 2^20 elements, many of them subnormal, one thread";
  return { name: "speed.svg", text: chart(title, new Map(tasks.map(shown))) };
}

export const suite: Suite = async (context) => {
  const isNamed = (setting: Setting): boolean =>
    wordsOf(setting).some((word) => !wordsOf(MAIN).includes(word) && context.words.includes(word));
  const setting = OTHERS.find(isNamed) ?? MAIN;
  const title = wordsOf(setting).join(" ");
  const names = PAIRS.map(({ from, to }) => `${from}_to_${to}`).filter((name) =>
    context.wantsCase(`${name} ${title}`),
  );
  if (names.length === 0) return [];
  if (setting.data === "weights" && !hasWeights)
    return [{ text: "Skipped: the weights are missing." }];

  const generated = await generateInto(context.folder, ARRAY_SPEC);
  const entries = [
    ...javascriptEntries(generated),
    memcpyEntry(context.folder),
    ...ourBuilds(context.folder, arrayCode(generated)),
    ...arrayPeers(context.folder),
    ...pythonEntries(),
  ];
  const tasks = new Map(names.map((name) => [name, makeTask(generated, name, setting)]));
  const targets = setting === MAIN ? TARGETS : [];
  const results = await withContest(context, entries, (race) =>
    bestOfPasses(names, (name, only) => race(tasks.get(name)!, only), {
      unsettled: (name, times) => unsettled(targets, name, times),
    }),
  );

  const raw = [
    { text: contestantsTable(entries) },
    {
      text: `${title}\n\n${timesTable(
        results,
        entries.map(({ name }) => name),
      )}`,
    },
    { name: "peers", text: peerTable(COMPARISONS, results) },
  ];
  if (setting !== MAIN) return raw;
  const text = `${pageTable(results, SHOWN)}\n\n${verdicts(TARGETS, results)}`;
  return [...raw, { name: "arrays", text }, speedChart(results)];
};
