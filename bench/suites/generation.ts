/** How the generator's time and memory grow with the size of a spec. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROUNDINGS } from "../../generator/model/conversion.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { nodeCommand, workerPath } from "../harness/entries.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

interface Cost {
  readonly seconds: number;
  readonly memory: number;
  readonly bytes: number;
}

const SIZES = [1, 100, 1000];
const SOURCES = ["f32", "e4m3", "f64", "i8", "e2m1"];
const TARGETS = ["e5m2", "f16", "e3m2", "i4"];

/** Every twenty conversions have the same pairs, so that a larger spec is only more of the same. */
function specOf(size: number): object {
  const conversions = Array.from({ length: size }, (_, index) => ({
    name: `conversion${index}`,
    from: SOURCES[index % SOURCES.length],
    to: TARGETS[index % TARGETS.length],
    rounding: ROUNDINGS[index % ROUNDINGS.length],
  }));
  return { conversions };
}

export const suite: Suite = async (context) => {
  const rows: string[][] = [];
  for (const size of SIZES.filter((each) => context.wantsCase(String(each)))) {
    context.log(`${size} conversions`);
    const path = join(context.folder, "many.json");
    writeFileSync(path, JSON.stringify(specOf(size)));
    const [node, ...args] = nodeCommand(workerPath("generate.ts"), [path]);
    const { seconds, memory, bytes } = JSON.parse(String(await run(node!, args))) as Cost;
    const megabytes = [memory, bytes].map((amount) => `${rounded(amount / 1e6)} MB`);
    rows.push([size.toLocaleString("en"), `${rounded(seconds)} s`, ...megabytes]);
  }
  const header = ["Conversions", "Time", "Peak memory", "Output"];
  return rows.length > 0 ? [{ text: table(header, rows) }] : [];
};
