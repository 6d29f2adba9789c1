/** Checks every hardware path of a conversion against the reference. */
import { calleeOf } from "../../generator/schedule/ptx/calls.ts";
import { pathsOf, type Path } from "../../generator/schedule/ptx/paths.ts";
import { planOf } from "../../generator/emit/plan.ts";
import { reachable } from "../../generator/ir/program.ts";
import type { Conversion } from "../../generator/model/conversion.ts";
import { bitOffset } from "../../generator/model/storage.ts";
import { randomWord, referenceCast, testInputs } from "../../generator/reference/index.ts";
import { builtInFormats } from "../../generator/spec/index.ts";
import { drawConversion, type Dice } from "../support/draw.ts";
import { specText } from "../support/specs.ts";
import { simulator } from "./simulate.ts";

export function opcodesOf({ program }: Path): string[] {
  const callees = reachable(program.results).map(calleeOf);
  return callees.flatMap((callee) => (typeof callee === "object" ? [callee.opcode] : []));
}

/** Draws until both formats are built in, or one is, since those are what instructions take. */
export function drawNearHardware(dice: Dice, name: string): Conversion {
  const known = builtInFormats();
  const wanted = dice.oneIn(3) ? 1 : 2;
  for (;;) {
    const conversion = drawConversion(dice, name);
    const sides = [conversion.from, conversion.to].filter((format) => known.has(format.name));
    if (sides.length >= wanted) return conversion;
  }
}

/** About `limit` inputs are tried, the first and last of each sign among them. */
export function checkPaths(
  conversion: Conversion,
  limit: number,
  paths = pathsOf(planOf(conversion)),
) {
  if (paths.scalar.length + paths.pair.length === 0) return;
  const { from, to } = planOf(conversion);
  const all = [...testInputs(conversion)];
  const positives = all.findLastIndex((code) => code >> BigInt(from.codeBits - 1) === 0n);
  const isAtEnd = (index: number) =>
    [0, positives, all.length].some((end) => Math.abs(index - end) < limit / 8);
  const inputs = all.filter(
    (_, index) => isAtEnd(index) || randomWord(1, BigInt(index)) % all.length < limit,
  );

  const noise = (index: number) => BigInt(randomWord(2, BigInt(index)));
  const padding = conversion.from.kind === "float" ? conversion.from.paddingBits : 0;
  const mask = ((1n << BigInt(from.codeBits - padding)) - 1n) << BigInt(padding);
  const amidNoise = (index: number, placed: [code: bigint, offset: number][]) =>
    placed.reduce(
      (word, [code, at]) => (word & ~(mask << BigInt(at))) | (code << BigInt(at)),
      noise(index),
    );
  const alone = (index: number) => amidNoise(index, [[inputs[index]!, 0]]);
  const expected = inputs.map((code, index) =>
    referenceCast(conversion, code, Number(noise(~index >>> 0))),
  );
  const expect = (path: Path, given: object, actual: bigint[], wanted: bigint[]) => {
    if (actual.join() === wanted.join()) return;
    const hex = (values: bigint[]) => values.map((value) => `0x${value.toString(16)}`).join(" ");
    throw new Error(
      `level ${path.level} (${opcodesOf(path).join(", ")}) gave ${hex(actual)} for ` +
        `${hex(Object.values(given))}, expected ${hex(wanted)}: ${specText([conversion])}`,
    );
  };

  for (const path of paths.scalar) {
    const run = simulator(path.program);
    for (const index of inputs.keys()) {
      const given = { bits: alone(index), random: noise(~index >>> 0) };
      expect(path, given, run(given), [expected[index]!]);
    }
  }
  for (const path of paths.pair) {
    const run = simulator(path.program);
    for (const index of inputs.keys()) {
      const lanes = [index, (index + positives + 1) % inputs.length];
      const given: Record<string, bigint> =
        from.storedBits < 32
          ? {
              bits: amidNoise(
                index,
                lanes.map((at, lane) => [inputs[at]!, bitOffset(from, lane)]),
              ),
            }
          : { first: alone(lanes[0]!), second: alone(lanes[1]!) };
      const codes = lanes.map((at) => expected[at]!);
      const placed = codes.map((code, lane) => code << BigInt(bitOffset(to, lane)));
      expect(path, given, run(given), to.storedBits < 32 ? [placed[0]! | placed[1]!] : codes);
    }
  }
}
