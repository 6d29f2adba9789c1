/** The f16 type: its array's elements beside @petamoriken/float16, its C++ arithmetic beside NVIDIA's. */
import { join } from "node:path";
import { OPERATIONS as ARITHMETIC } from "../../generator/algorithms/arithmetic.ts";
import { loadSpecs } from "../../generator/index.ts";
import { BINARY16 } from "../../generator/model/format.ts";
import { conversionAs, conversionFrom, type NumberType } from "../../generator/model/type.ts";
import { referenceCast } from "../../generator/reference/index.ts";
import { operandOf, referenceOperation } from "../../generator/reference/operations.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { bestOfPasses, withContest, type Entry, type Task } from "../harness/contest.ts";
import { generateInto } from "../harness/conversions.ts";
import { valuesFor } from "../harness/data.ts";
import { nodeCommand, workerPath } from "../harness/entries.ts";
import { rounded, table } from "../harness/report.ts";
import type { Suite } from "../harness/suite.ts";
import * as tools from "../harness/tools.ts";

const SPEC = { types: [{ format: "f16" }] };
/** Too many for a branch predictor to learn. */
const COUNT = 2 ** 16;
const DATA = ["normal", "subnormal"] as const;
const OPTIMISATIONS = ["-O2", "-O3 -mavx2"];

/** Ours, then its peer. */
type Match = readonly [Entry, Entry];

function javascriptMatch(folder: string): Match {
  const entry = (name: string, kind: string): Entry => ({
    name,
    about: kind,
    command: () => nodeCommand(workerPath("types.ts"), [kind, folder]),
  });
  return [entry("TypeScript", "ours"), entry("@petamoriken/float16", "float16")];
}

function hostMatch(folder: string, optimisation: string, number: number): Match {
  const headers = tools.cudaHeaders();
  const entry = (title: string, kind: string, include: string | undefined): Entry => {
    const name = `${title} \`${optimisation}\``;
    if (!include) return { name, about: "needs CUDA; `npm run bench -- --install` fetches it" };
    if (optimisation.includes("avx2") && !tools.hasAvx2()) return { name, about: "needs AVX2" };
    const path = join(folder, `${kind}${number}`);
    const flags = ["-std=c++17", ...optimisation.split(" "), `-DTIME_${kind}`, `-I${include}`];
    const args = [...flags, workerPath("types.cpp"), "-o", path];
    return { name, about: kind, command: () => run(tools.COMPILER, args).then(() => [path]) };
  };
  return [entry("C++", "OURS", folder), entry("NVIDIA's `__half`", "NVIDIA", headers)];
}

/** Every expected result is the reference's. */
function tasksOf(type: NumberType, values: Float64Array): Task[] {
  const [encode, decode] = [conversionFrom(type, "f64"), conversionAs(type, "f64")];
  const wide = new BigUint64Array(values.buffer).map((bits) => referenceCast(encode, bits));
  const codes = Uint16Array.from(wide, Number);
  const task = (
    name: string,
    src: ArrayBufferView,
    expected: ArrayBufferView,
    count: number,
  ): Task => ({
    name,
    count,
    repeats: 1,
    src: bytesOf(src),
    expected: bytesOf(expected),
  });
  const operands = Array.from(wide, (code) => operandOf(type.format, code));
  return [
    task(
      "get",
      codes,
      wide.map((code) => referenceCast(decode, code)),
      codes.length,
    ),
    task("set", values, codes, codes.length),
    ...ARITHMETIC.map((operation) => {
      const operate = referenceOperation(type, operation);
      const results = new Uint16Array(COUNT).map((_, at) =>
        Number(operate(operands[2 * at]!, operands[2 * at + 1]!)),
      );
      return task(operation, codes, results, COUNT);
    }),
  ];
}

export const suite: Suite = async (context) => {
  const kinds = DATA.filter((kind) => context.wantsCase(kind));
  if (kinds.length === 0) return [];
  const type = loadSpecs([{ path: "timed.json", text: JSON.stringify(SPEC) }])[0]!.types[0]!;
  const { folder } = await generateInto(context.folder, SPEC);
  const matches = [
    javascriptMatch(folder),
    ...OPTIMISATIONS.map((flags, at) => hostMatch(folder, flags, at)),
  ];

  const rows = new Map<string, string[]>();
  await withContest(context, matches.flat(), async (race) => {
    for (const kind of kinds) {
      const tasks = tasksOf(type, valuesFor(kind, BINARY16, 2 * COUNT));
      for (const [task, times] of await bestOfPasses(tasks, race)) {
        for (const [ours, peer] of matches) {
          const [ourTime, peerTime] = [times.get(ours.name), times.get(peer.name)];
          if (ourTime === undefined) continue;
          const key = `${ours.name} ${task.name}`;
          const row = rows.get(key) ?? [`f16 ${task.name}`, ours.name, peer.name];
          rows.set(key, [...row, rounded(ourTime), rounded(peerTime && peerTime / ourTime)]);
        }
      }
    }
  });
  const header = [
    "Task",
    "Ours",
    "Against",
    ...kinds.flatMap((kind) => [`${kind}, ns`, "times as fast"]),
  ];
  return [{ text: table(header, [...rows.values()]) }];
};
