/** Reads the golden vectors of a spec's types. */
import { readColumns } from "../columns.ts";
import { operandCount, type NumberType, type Operation, type TypeSubject } from "./subject.ts";

/** A column is expanded when it is first asked for. */
export function withOperations(file: URL, types: readonly NumberType[]): TypeSubject[] {
  const { headings, column: expand, unsound } = readColumns(file);
  const expanded = new Map<string, BigUint64Array | undefined>();
  const column = (heading: string): BigUint64Array | undefined =>
    expanded.get(heading) ?? expanded.set(heading, expand(heading)).get(heading);

  return types.map((type) => {
    const own = headings
      .map((heading) => heading.split(" "))
      .filter(([name, , of]) => name === type.name && of === "of");
    if (own.length === 0) throw unsound(type.name);
    const operationOf = (words: string[]): Operation => {
      const [inputs, results] = [column(`${type.name} ${words[3]}`), column(words.join(" "))];
      if (!inputs?.length || inputs.length !== results?.length) throw unsound(type.name);
      const addends = column(`${type.name} ${words[3]} addends`);
      if (operandCount(words[1]!) === 3 && addends?.length !== inputs.length)
        throw unsound(type.name);
      return { name: words[1]!, inputs, addends, results };
    };
    return { ...type, has: own.map((words) => words[1]!), operations: () => own.map(operationOf) };
  });
}
