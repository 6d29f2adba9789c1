/** One multiplier per tensor, which stretches it over a narrow format's range. */

export function largestMagnitude(values: Float32Array, least = 0): number {
  let largest = least;
  for (let i = 0; i < values.length; i++) {
    const magnitude = Math.abs(values[i]!);
    if (magnitude > largest && magnitude < Infinity) largest = magnitude;
  }
  return largest;
}

/** A stored value times this gives the weight back. */
export function scaleFor(largest: number, formatLargest: number): number {
  return Math.fround(largest / formatLargest) || 1;
}

export function scaled(values: Float32Array, factor: number): Float32Array {
  const result = new Float32Array(values.length);
  for (let i = 0; i < values.length; i++) result[i] = values[i]! * factor;
  return result;
}
