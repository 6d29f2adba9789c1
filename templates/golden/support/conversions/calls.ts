/** The scalar and vector functions that WGSL and CUDA have in common. */
import { scalarLayout, vectorLayout } from "../layout.ts";
import { has, type Side } from "../suite.ts";
import { callBatch } from "./batches.ts";
import { widthsOf, type Cases, type Conversion, type Subject } from "./subject.ts";
import type { Trial } from "./trial.ts";

export interface Call {
  readonly symbol: string;
  /** Whether native sides pass as values rather than as codes. */
  readonly onValues: boolean;
  /** Absent for a scalar. */
  readonly width?: number;
  /** Whether f16 passes as WGSL's own type. */
  readonly onHalves?: boolean;
}

export function callsOf(subject: Conversion, isNative: (side: Side) => boolean): Call[] {
  const { name, from, to } = subject;
  const scalars = [
    { symbol: `${name}_bits`, onValues: false },
    ...(isNative(from) || isNative(to) ? [{ symbol: name, onValues: true }] : []),
  ];
  return [
    ...(has(subject, "scalar") ? scalars : []),
    ...widthsOf(subject).map((width) => ({ symbol: `${name}_x${width}`, onValues: true, width })),
  ];
}

export function callTrial(subject: Subject, cases: Cases, { symbol, width }: Call): Trial {
  const layout = (side: Side) => (width ? vectorLayout(side, width) : scalarLayout(side));
  const batch = callBatch(subject, cases, width);
  return { subject, label: symbol, batch, from: layout(subject.from), to: layout(subject.to) };
}

/** Random words pass as the lanes of a u32 vector do. */
export const RANDOM_SIDE: Side = { bits: 32, stride: 32, unit: "u32" };
