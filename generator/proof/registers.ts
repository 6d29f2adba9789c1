/** A program that converts several elements within words, as a subject: any one of them, amid any others. */
import { WORD_BITS } from "../ir/node.ts";
import type { Program } from "../ir/program.ts";
import { ones } from "../model/format.ts";
import { bitOffset, type Storage } from "../model/storage.ts";
import { translate } from "./program.ts";
import type { Run, Subject } from "./subject.ts";
import { int, type Int } from "./terms.ts";

const LANE_BITS = 6;

/**
 * The program takes the words of `count` codes, and then a random word for each if it draws any.
 * Above the element's own random word, `random` has its lane, and then all the program's inputs.
 */
export function registerSubject(
  program: Program,
  from: Storage,
  to: Storage,
  count: number,
): Subject {
  const inputBits = WORD_BITS * program.inputs.length;
  const firstRandom = WORD_BITS * Math.ceil((count * from.storedBits) / WORD_BITS);

  const run = (code: Int, random: Int): Run => {
    const lane = random.shr(WORD_BITS).unsigned(LANE_BITS);
    const inLane = (at: (lane: number) => Int): Int =>
      Array.from({ length: count }, (_, each) => at(each)).reduce((others, own, each) =>
        lane.equals(each).select(own, others),
      );
    const replaced = (all: Int, offset: number, bits: number, value: Int): Int =>
      all.and(ones(inputBits) & ~(ones(bits) << BigInt(offset))).or(value.shl(offset));
    const inputs = inLane((each) => {
      const others = random.shr(WORD_BITS + LANE_BITS);
      const codes = replaced(others, bitOffset(from, each), from.storedBits, code);
      const offset = firstRandom + WORD_BITS * each;
      if (offset >= inputBits) return codes;
      return replaced(codes, offset, WORD_BITS, random.unsigned(WORD_BITS));
    });
    const words = program.inputs.map((_, at) => inputs.shr(WORD_BITS * at).unsigned(WORD_BITS));
    const { result, conditions } = translate(program, words);
    const endsClean = {
      holds: result.shr(count * to.storedBits).equals(0),
      fault: () => "the bits after the last element are not zeros",
    };
    return {
      result: inLane((each) => result.shr(bitOffset(to, each)).unsigned(to.storedBits)),
      conditions: [...conditions, endsClean],
    };
  };

  return {
    code: { bits: from.storedBits, signed: false },
    random: { bits: WORD_BITS + LANE_BITS + inputBits, signed: false },
    run,
    replay(code, random) {
      const { result, conditions } = run(int(code), int(random));
      return conditions.every(({ holds }) => holds.value) ? result.value : undefined;
    },
  };
}
