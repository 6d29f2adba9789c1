/** Quantising to block formats and back, beside a copy and gguf-py. */
import { BLOCK_FORMATS, blockEntries, prepareBlocks } from "../harness/blocks.ts";
import { bestOfPasses, withContest } from "../harness/contest.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

export const suite: Suite = async (context) => {
  const names = BLOCK_FORMATS.filter((name) => context.wantsCase(name));
  if (names.length === 0) return [];
  const tasks = await prepareBlocks(context.folder, names);
  const entries = blockEntries(context.folder);

  const rows = await withContest(context, entries, async (race) => {
    const lines: string[][] = [];
    const best = await bestOfPasses(tasks, (task) => {
      context.log(task.name);
      return race(task);
    });
    for (const [task, times] of best) {
      const ratio = (a: string, b: string): string =>
        times.has(a) && times.has(b) ? rounded(times.get(a)! / times.get(b)!) : "";
      lines.push([
        task.name.replace(/_(de)?quantize$/, (end) => `, ${end.slice(1)}`),
        rounded(times.get("TypeScript")),
        ratio("TypeScript", "JS copy"),
        ratio("gguf-py", "TypeScript"),
        rounded(times.get("Plain JS")),
        rounded(times.get("C++, AVX2")),
        ratio("C++, AVX2", "memcpy"),
        ratio("C++, portable", "memcpy"),
      ]);
    }
    return lines;
  });
  const header = [
    "Task",
    "TypeScript, ns",
    "times a copy",
    "speed over gguf-py",
    "Plain JS, ns",
    "C++ AVX2, ns",
    "times memcpy",
    "portable, times memcpy",
  ];
  return [{ name: "blocks", text: `${table(header, rows)}\n\ngguf-py: ${entries.at(-1)!.about}.` }];
};
