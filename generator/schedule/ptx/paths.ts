/** Turns routes into programs, and keeps the cheapest for each level of hardware. */
import { encodeNan } from "../../algorithms/nan.ts";
import { isInWords, packCodes, unpackCodes } from "../../algorithms/packing.ts";
import { isNan } from "../../algorithms/unpack.ts";
import { Graph } from "../../ir/graph.ts";
import { input, natural, type Natural } from "../../ir/natural.ts";
import { WORD_BITS, type Node } from "../../ir/node.ts";
import { finish, reachable, type Program } from "../../ir/program.ts";
import { isStochastic, type Cast } from "../../model/conversion.ts";
import {
  codeBits,
  hasInfinity,
  hasNan,
  type FloatFormat,
  type Format,
} from "../../model/format.ts";
import type { Storage } from "../../model/storage.ts";
import { calleeOf, registerOf, valueIn } from "./calls.ts";
import { eachLane, graphOf, type Lanes } from "./lanes.ts";
import { routesOf, type Route } from "./routes.ts";
import { LEVELS, type Level } from "../../machines/ptx/table.ts";

/** A conversion, how its sides are stored, and the integer program that a path must beat. */
export interface Plan {
  readonly conversion: Cast;
  readonly from: Storage;
  readonly to: Storage;
  readonly program: Program;
}

export interface Path {
  /** The lowest NARROWCAST_ISA that has its instructions. */
  readonly level: Level;
  readonly program: Program;
}

/** Each list has the highest level first. Software serves below the last. */
export interface Paths {
  readonly scalar: readonly Path[];
  /** For two elements at once. They take `bits` or else `first` and `second`, as `_x2` has them. */
  readonly pair: readonly Path[];
}

interface Candidate extends Path {
  readonly route: Route;
  readonly cost: number;
}

/** An instruction, and a test for NaN. */
const DIRECT_COST = 6;

/** About the number of instructions. */
function costOf(results: readonly Node[]): number {
  const isFree = (node: Node): boolean =>
    node.args.length === 0 || ["low", "high", "join"].includes(calleeOf(node) as string);
  return reachable(results).filter((node) => !isFree(node)).length;
}

function needsHardware({ program }: Path): boolean {
  return reachable(program.results).some((node) => {
    const callee = calleeOf(node);
    return (
      node.op === "fadd" ||
      callee === "multiply" ||
      callee === "addTowardZero" ||
      typeof callee === "object"
    );
  });
}

function givesCanonicalNan(route: Route): boolean {
  // Once the NaN has become a number, only clamping an integer is sure to leave it canonical.
  const numberAt = route.findIndex((step) => !hasNan(step.to));
  const isNumberEarly = numberAt >= 0 && numberAt < route.length - 1;
  const rest = route.slice(numberAt);
  if (isNumberEarly && !rest.every((step) => step.to.kind === "integer")) return false;
  return route.at(-1)?.nan === "canonical" && route.every((step) => step.nan !== "lost");
}

function wantsCanonicalNan(from: FloatFormat, { to, nan }: Cast): boolean {
  const code = valueOf(new Graph(), "bits", from);
  const wanted = encodeNan(code, from, to, nan);
  return wanted.isConstant && wanted.lo === encodeNan(code, from, to, "canonical").lo;
}

function follow(route: Route, cast: Cast, sources: Lanes): Lanes {
  const { from, to } = cast;
  const graph = graphOf(sources);
  const random = cast.rounding === "stochastic" ? input(graph, "random") : natural(graph, 0);
  const results = route.reduce((lanes, step) => step.run(lanes, random), sources);
  if (from.kind === "integer" || !hasNan(from)) return results;
  if (givesCanonicalNan(route) && wantsCanonicalNan(from, cast)) return results;

  // Where a NaN in means a NaN out and the reverse, the narrower side is quicker to test.
  const [only] = route;
  const showsInResult =
    route.length === 1 &&
    only!.instructions.length === 1 &&
    only!.nan !== "lost" &&
    hasInfinity(to) &&
    codeBits(from) > WORD_BITS;
  graph.step();
  return eachLane(results, (result, lane) => {
    const source = sources.codes[lane]!;
    const code = (showsInResult ? isNan(to, result) : isNan(from, source))
      .named("isNan")
      .select(encodeNan(source, from, to, cast.nan), result.low(codeBits(to)));
    return sources.codes.length > 1 ? code.named("code") : code;
  });
}

function valueOf(graph: Graph, name: string, format: Format): Natural {
  return valueIn(graph, graph.input(name), codeBits(format));
}

function resultRegister(code: Natural, format: Format): Node {
  return registerOf(code.low(codeBits(format)), codeBits(format));
}

function candidate(route: Route, graph: Graph, results: readonly Node[]): Candidate {
  const levels = route.flatMap((step) => step.instructions.map(({ level }) => level));
  const level = Math.max(LEVELS[0], ...levels) as Level;
  return { route, level, program: finish(graph, results), cost: costOf(results) };
}

function scalarCandidate(route: Route, cast: Cast): Candidate {
  const graph = new Graph();
  const { codes } = follow(route, cast, { codes: [valueOf(graph, "bits", cast.from)] });
  return candidate(route, graph, [resultRegister(codes[0]!, cast.to)]);
}

function pairSources(graph: Graph, side: Storage, format: Format): Lanes {
  if (!isInWords(side)) {
    return { codes: ["first", "second"].map((name) => valueOf(graph, name, format)) };
  }
  const word = input(graph, "bits");
  const isSolid = side.codeBits === side.storedBits && !side.highFirst;
  return {
    codes: unpackCodes(side, [word], WORD_BITS, 2),
    ...(isSolid && { packed: { word, stride: side.storedBits } }),
  };
}

function pairResults({ codes, packed }: Lanes, side: Storage, format: Format): Node[] {
  if (!isInWords(side)) return codes.map((code) => resultRegister(code, format));
  if (packed?.stride === side.storedBits && !side.highFirst) return packed.word.words(1);
  const clean = codes.map((code) => code.low(side.codeBits));
  return packCodes(side, clean, WORD_BITS)[0]!.words(1);
}

function pairCandidate(route: Route, { conversion, from, to }: Plan): Candidate {
  const graph = new Graph();
  const results = follow(route, conversion, pairSources(graph, from, conversion.from));
  return candidate(route, graph, pairResults(results, to, conversion.to));
}

/** The cheapest at each level, where it beats that of the level below and costs under `limit`. */
function cheapest(candidates: readonly Candidate[], limit: number): Candidate[] {
  const chosen: Candidate[] = [];
  for (const level of LEVELS) {
    const [best] = candidates
      .filter((each) => each.level === level)
      .sort((a, b) => a.cost - b.cost);
    if (best && best.cost < (chosen[0]?.cost ?? limit)) {
      chosen.unshift(best);
    }
  }
  return chosen;
}

function isPaired(route: Route): boolean {
  return route.some((step) => step.instructions.some(({ operands }) => operands !== "one"));
}

function prune(cast: Cast, routes: Route[]): Route[] {
  const candidates = routes.map((route) => scalarCandidate(route, cast));
  const best = (among: Candidate[]): Route[] => cheapest(among, Infinity).map(({ route }) => route);
  return [...new Set([...best(candidates), ...best(candidates.filter((c) => isPaired(c.route)))])];
}

/** What it takes to split two codes and to join two results. */
const REPACKING_COST = 4;

function findPaths(plan: Plan): Paths {
  const { conversion, from, to } = plan;
  const routes = routesOf(conversion, prune);
  const software = costOf(plan.program.results);
  const scalar = cheapest(
    routes.map((route) => scalarCandidate(route, conversion)).filter(needsHardware),
    software,
  );

  // Two 2-bit codes that start at the top of a byte cannot be moved about as one.
  const splitsByte = [from, to].some((side) => side.highFirst && side.storedBits < 4);
  const paired = splitsByte || isStochastic(conversion) ? [] : routes.filter(isPaired);
  if (paired.length === 0) return { scalar, pair: [] };

  // Two single conversions compete too. Below the first level with a paired one, they need no path.
  const singles = scalar.map(({ route }) => route).filter((route) => !isPaired(route));
  const chosen = cheapest(
    [...paired, ...singles].map((route) => pairCandidate(route, plan)),
    2 * software + REPACKING_COST,
  );
  return {
    scalar,
    pair: chosen.slice(0, chosen.findLastIndex(({ route }) => isPaired(route)) + 1),
  };
}

const found = new WeakMap<Plan, Paths>();

export function pathsOf(plan: Plan): Paths {
  if (!found.has(plan)) found.set(plan, findPaths(plan));
  return found.get(plan)!;
}

/** About the instructions that `count` elements take by the paths above, with their repacking. */
export function costOfElements(plan: Plan, count: number, level: Level): number {
  const [scalar, pair] = [pathsOf(plan).scalar, pathsOf(plan).pair].map((paths) =>
    paths.find((path) => path.level <= level),
  );
  if (pair) return Math.ceil(count / 2) * costOf(pair.program.results);
  const repacking = [plan.from, plan.to].filter(isInWords).length;
  return count * costOf((scalar ?? plan).program.results) + (count - 1) * repacking;
}

/** The lowest level at which one instruction of the table converts a scalar, with few fix-ups; or Infinity. */
export function instructionLevel(plan: Plan): number {
  const isDirect = ({ program }: Path): boolean =>
    costOf(program.results) <= DIRECT_COST &&
    reachable(program.results).some((node) => typeof calleeOf(node) === "object");
  return Math.min(
    ...pathsOf(plan)
      .scalar.filter(isDirect)
      .map(({ level }) => level),
  );
}
