/** The scalar and vector functions that WGSL and CUDA have in common. */
import { callBatch } from "./batches.ts";
import { scalarLayout, vectorLayout } from "./layout.ts";
import type { Cases, Side, Subject } from "./suite.ts";
import type { Trial } from "./trial.ts";

export interface Call {
  readonly symbol: string;
  /** Whether native sides pass as values rather than as codes. */
  readonly onValues: boolean;
  /** Absent for a scalar. */
  readonly width?: number;
}

export function callsOf(subject: Subject, isNative: (side: Side) => boolean): Call[] {
  const { name, from, to, widths } = subject;
  return [
    { symbol: `${name}_bits`, onValues: false },
    ...(isNative(from) || isNative(to) ? [{ symbol: name, onValues: true }] : []),
    ...widths.map((width) => ({ symbol: `${name}_x${width}`, onValues: true, width })),
  ];
}

export function callTrial(subject: Subject, cases: Cases, { symbol, width }: Call): Trial {
  const layout = (side: Side) => (width ? vectorLayout(side, width) : scalarLayout(side));
  const batch = callBatch(subject, cases, width);
  return { subject, label: symbol, batch, from: layout(subject.from), to: layout(subject.to) };
}

/** Random words pass as the lanes of a u32 vector do. */
export const RANDOM_SIDE: Side = { bits: 32, stride: 32, unit: "u32" };
