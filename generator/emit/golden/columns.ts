/**
 * Shortens a column of numbers to text. Results climb in patterns that recur from binade to binade,
 * so the steps between them repeat. zlib would do as well, but its bytes differ between machines.
 */

const SHORTEST_REPEAT = 3;
const CANDIDATES_TRIED = 24;
const LINE_LENGTH = 100;

/** A token is the hex step from one number to the next; `N@D` repeats N steps from D back. */
export function compressColumn(numbers: BigUint64Array): string {
  const steps = new BigInt64Array(numbers.length);
  for (let at = 0; at < steps.length; at++) steps[at] = numbers[at]! - (numbers[at - 1] ?? 0n);

  const tokens: string[] = [];
  const placesOf = new Map<bigint, number[]>();
  for (let at = 0; at < steps.length;) {
    const { length, distance } = longestRepeat(steps, at, placesOf.get(steps[at]!) ?? []);
    const repeats = length >= SHORTEST_REPEAT;
    tokens.push(repeats ? `${length}@${distance}` : steps[at]!.toString(16));
    for (const end = at + (repeats ? length : 1); at < end; at++) {
      // Within a run of equal steps, only the start is worth remembering.
      if (steps[at] === steps[at - 1]) continue;
      const places = placesOf.get(steps[at]!) ?? [];
      placesOf.set(steps[at]!, places);
      places.push(at);
    }
  }
  return wrap(tokens);
}

function longestRepeat(
  steps: BigInt64Array,
  at: number,
  places: readonly number[],
): { length: number; distance: number } {
  let best = { length: 0, distance: 0 };
  for (const place of [at - 1, ...places.slice(-CANDIDATES_TRIED)]) {
    let length = 0;
    while (at + length < steps.length && steps[place + length] === steps[at + length]) length++;
    if (length > best.length) best = { length, distance: at - place };
  }
  return best;
}

function wrap(tokens: readonly string[]): string {
  const lines: string[] = [];
  for (const token of tokens) {
    const last = lines.at(-1);
    if (last === undefined || last.length + token.length >= LINE_LENGTH) lines.push(token);
    else lines[lines.length - 1] = `${last} ${token}`;
  }
  return lines.join("\n");
}
