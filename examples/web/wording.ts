/** Figures as the page words them. */
import { decibelText } from "../common/text.ts";

export const NOTHING_FINITE = "no finite values";

export function countText(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function percentText(share: number): string {
  return share > 0 && share < 0.0005 ? "< 0.1%" : `${Number((100 * share).toFixed(1))}%`;
}

export function qualityText(decibels: number): string {
  return decibels === -Infinity ? "overflows" : decibelText(decibels);
}

/** Such as "3 × Q4_K, 1 × F32", the commonest first. */
export function tallyText(kinds: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const kind of kinds) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([kind, count]) => `${count} × ${kind}`)
    .join(", ");
}
