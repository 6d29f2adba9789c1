/** Device code's instructions beside its peers', from the recorded counts. Nothing is run. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ownRoot } from "../../generator/package/root.ts";
import { TARGETS } from "../../tools/counts/peers.ts";
import { parseTable } from "../../tools/counts/table.ts";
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
  return [{ name: "counted", text }];
};
