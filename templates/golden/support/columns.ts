/** Reads a file of golden vectors. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export interface Columns {
  readonly headings: readonly string[];
  /** Expands it anew on each call. */
  column(heading: string): BigUint64Array | undefined;
  unsound(subject: string): Error;
}

export function readColumns(file: URL): Columns {
  const sections = readFileSync(file, "utf8").split(/^\[(.+)\]\s*$/m);
  const headings = sections.filter((_, at) => at % 2 === 1);
  return {
    headings,
    column(heading) {
      const at = headings.indexOf(heading);
      return at < 0 ? undefined : expandColumn(sections[2 * at + 2]!);
    },
    unsound: (subject) =>
      new Error(`${fileURLToPath(file)} has no sound vectors for ${subject}; generate it again`),
  };
}

/** A token is the hex step from one number to the next; `N@D` repeats N steps from D back. */
export function expandColumn(text: string): BigUint64Array {
  const steps: bigint[] = [];
  for (const token of text.match(/\S+/g) ?? []) {
    const [length, distance] = token.split("@").map(Number);
    if (distance === undefined) {
      steps.push(token.startsWith("-") ? -BigInt(`0x${token.slice(1)}`) : BigInt(`0x${token}`));
    } else {
      for (let copied = 0; copied < length!; copied++) steps.push(steps[steps.length - distance]!);
    }
  }
  const numbers = BigUint64Array.from(steps);
  for (let index = 1; index < numbers.length; index++) numbers[index]! += numbers[index - 1]!;
  return numbers;
}
