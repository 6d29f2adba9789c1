/** Runs the types of a generated CUDA header. */
import { cudaRunner } from "../cuda.ts";
import type { Program } from "../jobs.ts";
import { bytesOf } from "../modules.ts";
import { withCheck } from "./checks.ts";
import { ACTIONS, deviceProgram, routinesOf, WORDS } from "./cpp.ts";
import { everyIndex, interleaved, wordsOf } from "./subject.ts";
import type { Access, NumberType, TypeSession } from "./subject.ts";

type Action = (typeof ACTIONS)[number];

function session(program: Program): TypeSession {
  const run = async (
    type: NumberType,
    action: Action,
    variant: number,
    inputs: Uint32Array,
    array: Uint8Array = new Uint8Array(0),
    addends: Uint32Array = new Uint32Array(0),
  ): Promise<{ results: Uint32Array; array: Uint8Array }> => {
    const { byteLength } = inputs;
    const [outcome, other] = await program.run({
      routine: type.name,
      numbers: [ACTIONS.indexOf(action), variant, byteLength / 8],
      sources: [{ bytes: bytesOf(inputs) }, { bytes: bytesOf(addends) }],
      destinations: [{ bytes: new Uint8Array(byteLength) }, { bytes: array, inWords: true }],
    });
    if (other) throw new Error(`${type.name}: ${action} ${variant} depends on the setting`);
    return { results: wordsOf(outcome![0]!), array: outcome![1]! };
  };
  const access = (word: number, get: Action, set: Action): Access => ({
    title: `${set} on ${WORDS[word]}`,
    async read(type, bytes) {
      const indices = everyIndex(type, bytes);
      return (await run(type, get, word, indices, bytes)).results.filter((_, at) => at % 2 === 0);
    },
    write: async (type, bytes, writes) =>
      (await run(type, set, word, interleaved(writes), bytes)).array,
  });
  return withCheck({
    has: () => true,
    async apply(type, calls) {
      const outputs: Uint32Array[] = [];
      for (const { name, inputs, addends } of calls) {
        const variant = type.has.indexOf(name);
        outputs.push((await run(type, "apply", variant, inputs, undefined, addends)).results);
      }
      return outputs;
    },
    accesses: WORDS.flatMap((_, word) => [
      access(word, "get", "set"),
      access(word, "get", "atomic_set"),
      access(word, "factory_get", "factory_set"),
    ]),
  });
}

export const cuda = cudaRunner({ routines: routinesOf, session, deviceProgram });
