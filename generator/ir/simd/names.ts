/** Chooses the vectors that get a line of their own, and names them. */
import { joinName } from "../graph.ts";
import { vectorsOf, type Vector } from "./vector.ts";

/** The most operations that one statement holds. */
const LONGEST_STATEMENT = 3;

/** A widening reads each register of its operand twice. */
function countUses(results: readonly Vector[], vectors: readonly Vector[]): Map<Vector, number> {
  const uses = new Map<Vector, number>();
  const count = (vector: Vector, times: number): unknown =>
    uses.set(vector, (uses.get(vector) ?? 0) + times);
  for (const result of results) count(result, 1);
  for (const { args, bits } of vectors) for (const arg of args) count(arg, arg.bits < bits ? 2 : 1);
  return uses;
}

/** The name of the nearest value that each vector serves. */
function ownersOf(vectors: readonly Vector[]): Map<Vector, string> {
  const owners = new Map<Vector, string>();
  for (const vector of vectors.toReversed()) {
    const owner = vector.name ?? owners.get(vector) ?? "result";
    for (const arg of vector.args) owners.set(arg, owner);
  }
  return owners;
}

/** Covers every vector whose text would otherwise be repeated or long. Names may recur. */
export function namesOf(results: readonly Vector[]): Map<Vector, string> {
  const vectors = vectorsOf(results);
  const [uses, owners] = [countUses(results, vectors), ownersOf(vectors)];
  const names = new Map<Vector, string>();
  const lengths = new Map<Vector, number>();
  const resizedFrom = ({ op, args }: Vector): string | undefined =>
    /^(narrow|widen|lowHalf|highHalf)/.test(op)
      ? (args[0]!.name ?? resizedFrom(args[0]!))
      : undefined;

  for (const vector of vectors.filter(({ args }) => args.length > 0)) {
    const copies = (arg: Vector): number => Math.max(arg.bits / vector.bits, 1);
    const length = vector.args.reduce((sum, arg) => sum + copies(arg) * (lengths.get(arg) ?? 0), 1);
    if (!vector.name && uses.get(vector) === 1 && length < LONGEST_STATEMENT) {
      lengths.set(vector, length);
      continue;
    }
    const [source, owner] = [resizedFrom(vector), owners.get(vector)];
    const derived = source ? `${source}In${vector.bits}` : owner && joinName(owner, "part");
    names.set(vector, vector.name ?? derived ?? "result");
  }
  return names;
}
