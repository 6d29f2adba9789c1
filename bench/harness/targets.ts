/** Sets our times against peers' times, and against the ratios that the project aims for. */
import type { Results, Times } from "./contest.ts";
import { plainName, rounded, table } from "./report.ts";

export interface Comparison {
  readonly ours: string;
  readonly peer: string;
  readonly on: readonly [description: string, tasks: RegExp];
}

/** Either a multiple of the peer's time to stay within, or a multiple of its speed to reach. */
export type Target = Comparison & {
  /** A task also meets the target by coming this near to another peer. */
  readonly or?: { readonly peer: string; readonly within: number };
} & ({ readonly within: number } | { readonly faster: number });

/**
 * A load between these may yet cross 1. A busy machine can slow any contestant by half, and can
 * double the time of a slow peer, whose every run is interrupted.
 */
const UNSETTLED = { from: 0.95, fromSlowPeer: 0.5, to: 1.5 };

/** Our time over a peer's. NaN if either was not timed. */
function timeRatio(times: Times, ours: string, peer: string): number {
  return (times.get(ours) ?? NaN) / (times.get(peer) ?? NaN);
}

/** Our time over the most that a target allows. */
function loadOf(target: Target, times: Times): number {
  const { ours, peer, or } = target;
  const load =
    timeRatio(times, ours, peer) / ("within" in target ? target.within : 1 / target.faster);
  const otherwise = or && timeRatio(times, ours, or.peer) / or.within;
  return otherwise && otherwise < load ? otherwise : load;
}

/** The contestants whose ratio on a task is too near a limit to trust. */
export function unsettled(targets: readonly Target[], task: string, times: Times): string[] {
  return targets.flatMap((target) => {
    const load = target.on[1].test(task) ? loadOf(target, times) : NaN;
    const from = "faster" in target ? UNSETTLED.fromSlowPeer : UNSETTLED.from;
    const isNear = load > from && load < UNSETTLED.to;
    return isNear ? [target.ours, target.peer, target.or?.peer ?? []].flat() : [];
  });
}

function range(ratios: readonly number[], print: (ratio: number) => string): string {
  return [...new Set([Math.min(...ratios), Math.max(...ratios)].map(print))].join(" to ");
}

function verdictOf(target: Target, results: Results): string {
  const { ours, peer, on, or } = target;
  const aim =
    "within" in target
      ? `at most ${target.within} times the time of ${plainName(peer)}`
      : `${target.faster === 1 ? "" : `${target.faster} times `}as fast as ${plainName(peer)}`;
  const alternative = or ? `, or within ${or.within} times ${or.peer}` : "";
  const title = `${plainName(ours)}, ${on[0]}: ${aim}${alternative}.`;
  const cases = [...results]
    .filter(([task]) => on[1].test(task))
    .map(([task, times]) => {
      const ratio = timeRatio(times, ours, peer) ** ("within" in target ? 1 : -1);
      return { task, ratio, load: loadOf(target, times) };
    });
  const timed = cases.filter(({ load }) => !Number.isNaN(load));
  if (timed.length === 0) return `- **Not run.** ${title}`;
  const print = (ratio: number): string => ratio.toPrecision(3);
  const missed = timed.filter(({ load }) => load > 1);
  const skipped = cases.filter((each) => !timed.includes(each));
  const reached = range(
    timed.map(({ ratio }) => ratio),
    print,
  );
  return [
    `- **${missed.length > 0 ? "Missed" : "Met"}.** ${title}`,
    `Reached ${reached}${timed.length > 1 ? ` in ${timed.length} cases` : ""}.`,
    missed.length > 0 &&
      timed.length > 1 &&
      `Misses: ${missed.map(({ task, ratio }) => `\`${task}\` ${print(ratio)}`).join(", ")}.`,
    skipped.length > 0 && `Not compared: ${skipped.map(({ task }) => `\`${task}\``).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A list, which says of each target whether it is met and names the tasks that miss. */
export function verdicts(targets: readonly Target[], results: Results): string {
  return targets.map((target) => verdictOf(target, results)).join("\n");
}

export function peerTable(comparisons: readonly Comparison[], results: Results): string {
  const rows = comparisons.map(({ ours, peer, on }) => {
    const ratios = [...results]
      .filter(([task]) => on[1].test(task))
      .map(([, times]) => timeRatio(times, peer, ours))
      .filter((ratio) => !Number.isNaN(ratio));
    const reached = ratios.length > 0 ? range(ratios, rounded) : "not run";
    return [plainName(ours), peer, on[0], reached];
  });
  return table(["Ours", "Against", "On", "Times as fast"], rows);
}
