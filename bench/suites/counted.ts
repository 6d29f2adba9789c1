/** Device code's instructions beside its peers', and SSE's and NEON's beside AVX2's, from the recorded counts. Nothing is run. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ownRoot } from "../../generator/package/root.ts";
import { TARGETS } from "../../tools/counts/peers.ts";
import { parseTable, type Count } from "../../tools/counts/table.ts";
import { table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";

const DEVICES = ["sm_80", "sm_90", "sm_100a"] as const;
const PEERS: Record<string, string> = {
  _cutlass: "CUTLASS",
  _by_hand: "by hand",
  _factored: "by hand, factored",
  _bare: "intrinsics",
};

function range(ratios: readonly number[]): string {
  const ends = [Math.min(...ratios), Math.max(...ratios)].map((each) => each.toFixed(2));
  return ratios.some(Number.isNaN) ? "" : [...new Set(ends)].join(" to ");
}

const MOST_OVER_AVX2 = 2.2;
/** A loop is of the first kind that it matches. */
const KINDS: readonly [title: string, subjects: RegExp][] = [
  ["Between f32 and f16, as F16C does", /^(f32_to_f16(_sat|_r[zpm])?|f16_to_f32)_array$/],
  ["Quantising blocks", /_quantize$/],
  ["Decoding blocks", /_dequantize$/],
  ["With integers", /(^|_)([iu]|[su]norm)\d+_/],
  ["From floats of 8 bits or fewer", /^u?e\d/],
  ["From wider floats", /./],
];

function median(ratios: readonly number[]): number {
  const sorted = ratios.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** The instructions of SSE's and NEON's main loops for each of AVX2's. */
export function lanesTable(counts: readonly Count[]): string {
  const inColumn = (column: string): Map<string, number> =>
    new Map(counts.filter((each) => each[1] === column).map(([name, , count]) => [name, count]));
  const avx2 = inColumn("avx2/32");
  const row = (title: string, subjects: readonly string[]): string[] => [
    title,
    `${subjects.length}`,
    ...[inColumn("sse/32"), inColumn("neon/32")].flatMap((own) => {
      const ratios = subjects.flatMap((name) =>
        own.has(name) ? own.get(name)! / avx2.get(name)! : [],
      );
      const met = ratios.filter((ratio) => ratio <= MOST_OVER_AVX2).length;
      return ratios.length > 0
        ? [`${met}`, median(ratios).toFixed(2), range(ratios)]
        : ["0", "", ""];
    }),
  ];
  const all = [...avx2.keys()];
  const rows = KINDS.map((kind) =>
    row(
      kind[0],
      all.filter((name) => KINDS.find(([, subjects]) => subjects.test(name)) === kind),
    ),
  );
  const columns = ["SSE", "NEON"].flatMap((unit) => [
    `${unit} within ${MOST_OVER_AVX2}`,
    "Median",
    "Range",
  ]);
  return table(["Kind", "Loops", ...columns], [...rows, row("All", all)]);
}

export const suite: Suite = async (context) => {
  if (!context.wantsCase("instructions")) return [];
  const { counts } = parseTable(readFileSync(join(ownRoot(), "bench/counts.txt"), "utf8"));
  const countOf = (subject: string, column: string): number =>
    counts.find((each) => each[0] === subject && each[1] === column)?.[2] ?? NaN;
  const row = (title: string, subjects: readonly string[], peer: string, most = ""): string[] => [
    title,
    PEERS[peer]!,
    most,
    ...DEVICES.map((device) =>
      range(subjects.map((each) => countOf(each, device) / countOf(each + peer, device))),
    ),
  ];
  const rows = TARGETS.flatMap(({ subjects, peer, most }) => {
    if (!peer) return [];
    if (peer === "_cutlass")
      return [row(`${subjects.length} conversions of 16 elements`, subjects, peer, `${most}`)];
    const each = subjects.map((name) => row(`\`${name}\``, [name], peer, `${most}`));
    return peer === "_by_hand" ? [...each, row("those dot products", subjects, "_factored")] : each;
  });
  const operations = TARGETS.filter(({ peer }) => !peer)
    .flatMap(({ subjects }) => subjects)
    .map((name) => `${countOf(name, "wgsl") / 32} in \`${name}\``);
  const figures = table(["Ours", "Against", "At most", ...DEVICES], rows);
  const text = `${figures}\n\nWGSL operations a weight: ${operations.join(", and ")}.`;
  return [
    { name: "counted", text },
    { name: "lanes", text: lanesTable(counts) },
  ];
};
