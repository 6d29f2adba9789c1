/** Reads a file of golden vectors. */
import { readFileSync } from "node:fs";
import type { Cases } from "./suite.ts";

/** Returns a reader of one conversion's cases; a column is expanded only when it is asked for. */
export function readVectors(path: string): (name: string) => Cases {
  const sections = readFileSync(path, "utf8").split(/^\[(.+)\]\s*$/m);
  const find = (heading: string): BigUint64Array | undefined => {
    const at = sections.indexOf(heading);
    return at < 0 ? undefined : expandColumn(sections[at + 1]!);
  };
  return (name) => {
    const [inputs, results, thresholds, raised] = ["inputs", "results", "thresholds", "raised"].map(
      (column) => find(`${name} ${column}`),
    );
    if (!inputs?.length || inputs.length !== results?.length) {
      throw new Error(`${path} has no sound vectors for ${name}; generate it again`);
    }
    return { inputs, results, ...(thresholds && raised && { stochastic: { thresholds, raised } }) };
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
