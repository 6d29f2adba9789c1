/** Quantising to block formats and back, beside ggml, gguf-py and a copy. */
import { blockEntries, blockTasks, ggufPyEntry } from "../harness/blocks.ts";
import { bestOfPasses, withContest } from "../harness/contest.ts";
import { ggmlEntry, memcpyEntry } from "../harness/host.ts";
import { contestantsTable, pageTable, timesTable } from "../harness/report.ts";
import { narrowed, SHIPPED, shippedSpecs, subjectsOf } from "../harness/subjects.ts";
import type { Suite } from "../harness/suite.ts";
import { unsettled, verdicts, type Target } from "../harness/targets.ts";

/** Every contestant runs on these. On the other GGUF types, only `FEW` do. */
const MAIN =
  /^(gguf_(q[48]_0|q[46]_k|iq4_nl|mxfp4)|mxfp4|mxfp8_e4m3|nvfp4|bnb_nf4)(_(de)?quantize)?$/;
const FEW = ["**C++**", "ggml", "memcpy"];

const IN_TYPESCRIPT = /^(gguf_(q[48]_0|q[46]_k|mxfp4)|mxfp4|bnb_nf4)_dequantize$/;
const TARGETS: readonly Target[] = [
  {
    ours: "**C++**",
    peer: "ggml",
    faster: 1,
    or: { peer: "memcpy", within: 1.3 },
    on: ["decoding each GGUF type", /^gguf_.*_dequantize$/],
  },
  {
    ours: "**C++**",
    peer: "ggml",
    faster: 3,
    on: ["decoding Q6_K, IQ4_NL, MXFP4", /^gguf_(q6_k|iq4_nl|mxfp4)_dequantize$/],
  },
  {
    ours: "**C++**",
    peer: "ggml",
    faster: 2.5,
    on: ["quantising Q4_0, Q8_0, MXFP4", /^gguf_(q[48]_0|mxfp4)_quantize$/],
  },
  {
    ours: "**TypeScript**",
    peer: "JS copy",
    within: 5,
    on: ["decoding Q4_0, Q8_0, Q4_K, Q6_K, MXFP4, NF4", IN_TYPESCRIPT],
  },
  {
    ours: "**TypeScript, resident**",
    peer: "JS copy",
    within: 2.5,
    on: ["the same", IN_TYPESCRIPT],
  },
];

const SHOWN = /^(gguf_(q4_0|q[46]_k|mxfp4)|bnb_nf4)_dequantize|^gguf_(q8_0|mxfp4)_quantize/;

export const suite: Suite = async (context) => {
  const { folder } = context;
  const subjects = narrowed(
    subjectsOf(shippedSpecs()).filter(
      ({ formula: { name } }) => name.startsWith("gguf_") || MAIN.test(name),
    ),
    context.wantsCase,
  );
  if (subjects.length === 0) return [];
  const tasks = new Map((await blockTasks(SHIPPED, subjects)).map((task) => [task.name, task]));
  const entries = [
    ...blockEntries(folder, SHIPPED, subjects).filter(({ name }) => !name.includes("native")),
    memcpyEntry(folder),
    ggmlEntry(folder),
    ggufPyEntry(),
  ];
  // A run that is narrowed has time for every contestant.
  const usual = (name: string): string[] | undefined =>
    MAIN.test(name) || context.words.length > 0 ? undefined : FEW;
  const results = await withContest(context, entries, (race) =>
    bestOfPasses([...tasks.keys()], (name, only) => race(tasks.get(name)!, only ?? usual(name)), {
      unsettled: (name, times) => unsettled(TARGETS, name, times),
    }),
  );
  return [
    { text: contestantsTable(entries) },
    {
      text: timesTable(
        results,
        entries.map(({ name }) => name),
      ),
    },
    {
      name: "blocks",
      text: `${pageTable(results, SHOWN, "ggml")}\n\n${verdicts(TARGETS, results)}`,
    },
  ];
};
