/** Reads the golden vectors of a spec's types. */
import { readFileSync } from "node:fs";
import { expandColumn } from "../vectors.ts";
import type { NumberType, Operation, TypeSubject } from "./suite.ts";

/** A column is expanded when it is first asked for. */
export function readSubjects(path: string, types: readonly NumberType[]): TypeSubject[] {
  const sections = readFileSync(path, "utf8").split(/^\[(.+)\]\s*$/m);
  const headings = sections.filter((_, at) => at % 2 === 1);
  const expanded = new Map<string, BigUint64Array>();
  const column = (heading: string): BigUint64Array => {
    const text = headings.includes(heading) ? sections[sections.indexOf(heading) + 1]! : "";
    if (!expanded.has(heading)) expanded.set(heading, expandColumn(text));
    return expanded.get(heading)!;
  };

  return types.map((type) => {
    const unsound = new Error(`${path} has no sound vectors for ${type.name}; generate it again`);
    const own = headings
      .map((heading) => heading.split(" "))
      .filter(([name, , of]) => name === type.name && of === "of");
    if (own.length === 0) throw unsound;
    const operationOf = (words: string[]): Operation => {
      const [inputs, results] = [column(`${type.name} ${words[3]}`), column(words.join(" "))];
      if (inputs.length === 0 || inputs.length !== results.length) throw unsound;
      return { name: words[1]!, inputs, results };
    };
    return { ...type, has: own.map((words) => words[1]!), operations: () => own.map(operationOf) };
  });
}
