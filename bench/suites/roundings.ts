/** Every rounding against its nearest-even twin. */
import { ROUNDINGS } from "../../generator/model/conversion.ts";
import { bestOfPasses, withContest } from "../harness/contest.ts";
import { generateInto, taskOf } from "../harness/conversions.ts";
import { gaussian } from "../harness/data.ts";
import { javascriptEntries } from "../harness/entries.ts";
import { arrayCode, ourBuilds } from "../harness/host.ts";
import { plainName, rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

const CONTESTANTS = ["**TypeScript**", "**C++**"];
const PAIRS = [
  ...["f16", "bf16", "e4m3", "e2m1", "i8"].map((to) => ({ from: "f32", to })),
  { from: "f64", to: "f16" },
];
/** It compiles to the same code as nearest-away. */
const TIMED = ROUNDINGS.filter((rounding) => rounding !== "half-ulp-truncate");

export const suite: Suite = async (context) => {
  const pairs = PAIRS.filter(({ from, to }) => context.wantsCase(`${from}_to_${to}`));
  if (pairs.length === 0) return [];
  const conversions = pairs.map((pair) => ({ ...pair, rounding: TIMED }));
  const generated = await generateInto(context.folder, { conversions });
  const entries = [
    ...javascriptEntries(generated),
    ...ourBuilds(generated.folder, arrayCode(generated)),
  ].filter(({ name }) => CONTESTANTS.includes(name));
  const doubles = gaussian(2 ** 20, 1);
  const floats = Float32Array.from(doubles);

  const rows = await withContest(context, entries, async (race) => {
    const lines: string[][] = [];
    for (const { from, to } of pairs) {
      const twins = generated.conversions.filter((c) => c.from.name === from && c.to.name === to);
      const tasks = twins.map((twin) => taskOf(generated, twin, from === "f64" ? doubles : floats));
      const results = [...(await bestOfPasses(tasks, race)).values()];
      for (const [name, nearestEven] of results[0]!) {
        const ratios = results.slice(1).map((times) => rounded(times.get(name)! / nearestEven));
        const backend = plainName(name);
        lines.push([`${from} to ${to}`, backend, `${rounded(nearestEven)} ns`, ...ratios]);
      }
    }
    return lines;
  });
  return [{ text: table(["Conversion", "Backend", ...TIMED], rows) }];
};
