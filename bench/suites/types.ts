/** Number types: f16 elements beside @petamoriken/float16, and C++ arithmetic beside CUTLASS's and NVIDIA's. */
import { join } from "node:path";
import { OPERATIONS as ARITHMETIC } from "../../generator/algorithms/arithmetic.ts";
import { loadSpecs } from "../../generator/index.ts";
import type { FloatFormat } from "../../generator/model/format.ts";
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

const SPEC = { types: [{ format: "f16" }, { format: "bf16" }] };
/** Too many for a branch predictor to learn. */
const COUNT = 2 ** 16;
const DATA = ["normal", "subnormal"] as const;

const NATIVE = "-O3 -march=native";
/** Each contestant ignores the other's macro. */
const BUILDS = {
  "`-O2`": "-O2",
  native: `${NATIVE} -DCUTLASS_ENABLE_F16C=${Number(tools.hasAvx2())}`,
  "native, default floats": `${NATIVE} -DCUTLASS_ENABLE_F16C=${Number(tools.hasAvx2())} -DNARROWCAST_DEFAULT_FLOATS`,
};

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

function hostMatches(folder: string, [build, options]: [string, string], number: number): Match[] {
  const entry = (title: string, includes: readonly (string | undefined)[]): Entry => {
    const [name, kind] = [`${title} ${build}`, title.toUpperCase()];
    if (includes.includes(undefined)) return { name, about: tools.INSTALL };
    const path = join(folder, `${kind}${number}`);
    const flags = ["-std=c++17", ...options.split(" "), `-DTIME_${kind}`];
    const search = includes.flatMap((include) => ["-isystem", include!]);
    const args = [...flags, ...search, workerPath("types.cpp"), "-o", path];
    return { name, about: kind, command: () => run(tools.COMPILER, args).then(() => [path]) };
  };
  const cuda = tools.cudaHeaders();
  const ours = entry("Ours", [folder]);
  const cutlass = entry("CUTLASS", [tools.cutlassHeaders(), cuda, cuda && join(cuda, "cccl")]);
  return [cutlass, ...(number === 0 ? [entry("NVIDIA", [cuda])] : [])].map((peer) => [ours, peer]);
}

/** Every expected result is the reference's. */
function tasksOf(type: NumberType, values: Float64Array, hasElements: boolean): Task[] {
  const [encode, decode] = [conversionFrom(type, "f64"), conversionAs(type, "f64")];
  const wide = new BigUint64Array(values.buffer).map((bits) => referenceCast(encode, bits));
  const codes = Uint16Array.from(wide, Number);
  const task = (
    name: string,
    src: ArrayBufferView,
    expected: ArrayBufferView,
    count: number,
  ): Task => ({ name, count, repeats: 1, src: bytesOf(src), expected: bytesOf(expected) });
  const operands = Array.from(wide, (code) => operandOf(type.format, code));
  const decoded = wide.map((code) => referenceCast(decode, code));
  const elements = [
    task("get", codes, decoded, codes.length),
    task("set", values, codes, codes.length),
  ];
  return [
    ...(hasElements ? elements : []),
    ...ARITHMETIC.map((operation) => {
      const operate = referenceOperation(type, operation);
      const results = new Uint16Array(COUNT).map((_, at) =>
        Number(operate(operands[2 * at]!, operands[2 * at + 1]!)),
      );
      return task(`${type.name} ${operation}`, codes, results, COUNT);
    }),
  ];
}

interface Timing {
  readonly task: string;
  readonly data: string;
  readonly peer: string;
  readonly ours: number;
  readonly ratio: number | undefined;
}

/** A row for each format and kind of data, with the range of its operations' ratios to CUTLASS. */
function summary(timings: readonly Timing[]): string {
  const rows = SPEC.types.flatMap(({ format }) =>
    DATA.map((kind) => [
      `${format}, ${kind}`,
      ...Object.keys(BUILDS).map((build) => {
        const ratios = timings
          .filter(({ task, data }) => task.startsWith(format) && data === kind)
          .flatMap(({ peer, ratio }) => (peer === `CUTLASS ${build}` && ratio) || []);
        const ends = ratios.length > 0 ? [Math.min(...ratios), Math.max(...ratios)] : [];
        return [...new Set(ends.map(rounded))].join(" to ");
      }),
    ]),
  );
  return table(["Times as fast as CUTLASS", ...Object.keys(BUILDS)], rows);
}

export const suite: Suite = async (context) => {
  const kinds = DATA.filter((kind) => context.wantsCase(kind));
  if (kinds.length === 0) return [];
  const { types } = loadSpecs([{ path: "timed.json", text: JSON.stringify(SPEC) }])[0]!;
  const { folder } = await generateInto(context.folder, SPEC);
  const matches = [
    javascriptMatch(folder),
    ...Object.entries(BUILDS).flatMap((build, at) => hostMatches(folder, build, at)),
  ];

  const timings: Timing[] = [];
  await withContest(context, [...new Set(matches.flat())], async (race) => {
    for (const data of kinds) {
      const tasks = types.flatMap((type, at) =>
        tasksOf(type, valuesFor(data, type.format as FloatFormat, 2 * COUNT), at === 0),
      );
      for (const [{ name: task }, times] of await bestOfPasses(tasks, race)) {
        for (const [{ name }, { name: peer }] of matches) {
          const [ours, theirs] = [times.get(name), times.get(peer)];
          if (ours) timings.push({ task, data, peer, ours, ratio: theirs && theirs / ours });
        }
      }
    }
  });
  const rows = timings.map(({ task, data, peer, ours, ratio }) => [
    ...[task, data, peer],
    ...[ours, ratio].map(rounded),
  ]);
  return [
    { text: table(["Task", "Data", "Against", "Ours, ns", "times as fast"], rows) },
    { name: "types", text: summary(timings) },
  ];
};
