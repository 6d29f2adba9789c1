/** The ratios that the project aims for, and where the array suite's times stand against them. */
import type { Times } from "./contest.ts";
import { rounded, table } from "./report.ts";

interface Target {
  readonly ours: string;
  readonly peer: string;
  /** Either a multiple of the peer's time to stay within, or a multiple of its speed to reach. */
  readonly within?: number;
  readonly faster?: number;
  /** By default, everything to or from f32. */
  readonly on?: readonly [description: string, tasks: RegExp];
  readonly power?: number;
}

const TARGETS: readonly Target[] = [
  { ours: "TypeScript", peer: "JS copy", within: 4 },
  { ours: "TypeScript", peer: "JS copy", within: 2, power: 24 },
  { ours: "TypeScript, resident", peer: "JS copy", within: 2.5 },
  { ours: "TypeScript", peer: "@petamoriken/float16", faster: 30 },
  { ours: "TypeScript, new Node", peer: "Float16Array", faster: 3, on: ["encoding", /^f32/] },
  { ours: "TypeScript, new Node", peer: "Float16Array", faster: 2, on: ["decoding", /f32$/] },
  { ours: "TypeScript", peer: "ml_dtypes", faster: 25, on: ["fp8 and fp4", /e4m3|e2m1/] },
  { ours: "Plain JS", peer: "@petamoriken/float16", faster: 6 },
  { ours: "Plain JS", peer: "three.js", faster: 2.3 },
  { ours: "Scalar", peer: "f16round", faster: 3.5, on: ["f64 to f16", /^f64/] },
  { ours: "C++, AVX2", peer: "memcpy", within: 1.3 },
  { ours: "C++, AVX2", peer: "PyTorch", faster: 1, on: ["f16 and bf16", /f32_.*f16|f16_.*f32/] },
  { ours: "C++, AVX2", peer: "PyTorch", faster: 4, on: ["e4m3", /e4m3/] },
  ...["C++, portable", "C++, portable, SSE2"].map((ours): Target => ({
    ours,
    peer: "NVIDIA's headers",
    faster: 20,
    on: ["f16, fp8 and fp4", /f32_to_f16|^f16|e4m3|e2m1/],
  })),
];

function rowOf(target: Target, results: ReadonlyMap<string, Times> = new Map()): string[] {
  const { ours, peer, within, faster, on, power } = target;
  const ratios = [...results].flatMap(([task, times]) => {
    const [ourTime, peerTime] = [times.get(`**${ours}**`), times.get(peer)];
    if (!ourTime || !peerTime || !(on?.[1] ?? /f32/).test(task)) return [];
    return [{ task, ratio: within ? ourTime / peerTime : peerTime / ourTime }];
  });
  const sorted = ratios.map(({ ratio }) => ratio).sort((a, b) => a - b);
  const ends = new Set([sorted[0], sorted.at(-1)].map(rounded));
  const missed = ratios.filter(({ ratio }) => (within ? ratio > within : ratio < faster!));
  const tasks = missed.map(({ task }) => task.replace("_to_", " to "));
  return [
    ours,
    [peer, on?.[0], power && `2^${power} elements`].filter(Boolean).join(", "),
    within ? `at most ${within} times its time` : `${faster} times as fast`,
    sorted.length > 0 ? [...ends].join(" to ") : "not run",
    missed.length > 2 && missed.length === ratios.length ? "all" : tasks.join(", "),
  ];
}

/** Takes the times by setting and task. */
export function targetTable(results: ReadonlyMap<string, ReadonlyMap<string, Times>>): string {
  const rows = TARGETS.map((each) => rowOf(each, results.get(`subnormal 2^${each.power ?? 20}`)));
  return table(["Ours", "Against", "Target", "Reached", "Missed on"], rows);
}
