/** Runs the types of a generated CUDA header. */
import { start, type Machine, type Program } from "../machines.ts";
import { bytesOf } from "../typescript.ts";
import { ACTIONS, hostProgram, WORDS } from "./cpp.ts";
import { everyIndex, interleaved, wordsOf } from "./suite.ts";
import type { Access, NumberType, TypeBackend, TypeSession, TypeSuite } from "./suite.ts";

type Action = (typeof ACTIONS)[number];

function programSession(suite: TypeSuite, program: Program): TypeSession {
  const run = async (
    type: NumberType,
    action: Action,
    variant: number,
    inputs: Uint32Array,
    array: Uint8Array = new Uint8Array(0),
  ): Promise<{ results: Uint32Array; array: Uint8Array }> => {
    const number = suite.types.findIndex(({ name }) => name === type.name);
    const job = [number, ACTIONS.indexOf(action), variant, inputs.length / 2, array.length];
    const request = [BigUint64Array.from(job, BigInt), inputs, array].map(bytesOf);
    const [reply, other] = await program.ask(request, inputs.byteLength + array.length);
    if (!reply || other)
      throw new Error(`${type.name}: ${action} ${variant} depends on the setting`);
    const results = wordsOf(reply.subarray(0, inputs.byteLength));
    return { results, array: reply.slice(inputs.byteLength) };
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
  return {
    has: () => true,
    async apply(type, calls) {
      const outputs: Uint32Array[] = [];
      for (const { name, inputs } of calls) {
        outputs.push((await run(type, "apply", type.has.indexOf(name), inputs)).results);
      }
      return outputs;
    },
    accesses: WORDS.flatMap((_, word) => [
      access(word, "get", "set"),
      access(word, "get", "atomic_set"),
      access(word, "factory_get", "factory_set"),
    ]),
    close: program.close,
  };
}

export function typesOn(machine: Machine): TypeBackend {
  return {
    ...machine,
    open: async (suite) => programSession(suite, await start(machine, suite, hostProgram(suite))),
  };
}
