/** Finds a function's main loop in GCC's assembly for x86-64 or AArch64. */

const BRANCH = /^\t(?:j|b|cb|tb).*(\.L\d+)$/;
const NEVER_FALLS_THROUGH = /^\t(?:jmp|b|ret)(?:\t|$)/;
/** Scalar code uses vector registers too, but fills a whole one only with a constant. */
const MOVES_LANES = /^\t(?:v?mov(?:dqu|ups)\t|(?:ld|st)[rp]\tq(?!.*:lo12:))/;

export interface MainLoop {
  readonly turn: readonly string[];
  /** What a loop around it adds, if that loop holds no other. */
  readonly around: readonly string[];
}

/** Each loop's lines, in the order in which the loops run. The compiler lays them out in any. */
function loopsIn(lines: readonly string[]): Set<number>[] {
  const sources = lines.map((): number[] => []);
  const [open, done] = [new Set<number>(), new Set<number>()];
  const latches = new Map<number, number[]>();
  const visit = (at: number): void => {
    open.add(at);
    const jump = lines.indexOf(`${BRANCH.exec(lines[at]!)?.[1]}:`);
    const successors = [jump, NEVER_FALLS_THROUGH.test(lines[at]!) ? -1 : at + 1];
    for (const next of successors.filter((each) => each in lines)) {
      sources[next]!.push(at);
      if (open.has(next)) latches.set(next, [...(latches.get(next) ?? []), at]);
      else if (!done.has(next)) visit(next);
    }
    open.delete(at);
    done.add(at);
  };
  visit(0);
  const heads = [...done].reverse().filter((at) => latches.has(at));
  return heads.map((head) => {
    const loop = new Set([head, ...latches.get(head)!]);
    for (const at of loop) if (at !== head) for (const source of sources[at]!) loop.add(source);
    return loop;
  });
}

/** The last innermost loop that works on lanes: those before it search, and compute scales. */
export function mainLoopOf(assembly: string): MainLoop {
  const lines: string[] = assembly.match(/^(\.L\d+:|\t[a-z].*)$/gm) ?? [];
  const loops = loopsIn(lines);
  const within = (outer: Set<number>): Set<number>[] =>
    loops.filter((loop) => loop !== outer && [...loop].every((at) => outer.has(at)));
  const instructions = (isIn: (at: number) => boolean): string[] =>
    lines.filter((line, at) => isIn(at) && line.startsWith("\t"));
  const main = loops.findLast(
    (loop) => within(loop).length === 0 && [...loop].some((at) => MOVES_LANES.test(lines[at]!)),
  );
  if (!main) throw new Error("no loop works on lanes");
  const outer = loops.find((loop) => within(loop).length === 1 && within(loop)[0] === main);
  return {
    turn: instructions((at) => main.has(at)),
    around: instructions((at) => outer !== undefined && outer.has(at) && !main.has(at)),
  };
}
