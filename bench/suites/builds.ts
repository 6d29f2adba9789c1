/** Every shipped conversion and block format in C++: plain `-O2` beside `-O3 -march=native`. */
import { join } from "node:path";
import type { Conversion } from "../../generator/index.ts";
import { asksFor, type Scaling } from "../../generator/model/conversion.ts";
import { camelCase } from "../../generator/model/names.ts";
import { bytesOf } from "../../templates/golden/support/modules.ts";
import { blockCode, blockTasks } from "../harness/blocks.ts";
import { bestOfPasses, withContest, type Task } from "../harness/contest.ts";
import { taskOf, type ArrayFunction, type Elements } from "../harness/conversions.ts";
import { arrayCall, ourBuilds } from "../harness/host.ts";
import { timesTable } from "../harness/report.ts";
import { sourceOf } from "../harness/sources.ts";
import * as shipped from "../harness/subjects.ts";
import type { Suite } from "../harness/suite.ts";
import { unsettled, verdicts, type Target } from "../harness/targets.ts";

type ScaledFunction = (src: Elements, scale: number) => Elements;

interface Case {
  readonly name: string;
  readonly stem: string;
  readonly conversion: Conversion;
  readonly isScaled: boolean;
}

const BUILDS = ["**C++**", "**C++, native**"] as const;
const TARGETS = (
  [
    ["every shipped conversion", /^(?!.*quantize$)/],
    ["every shipped block format", /quantize$/],
  ] as const
).map((on): Target => ({ ours: BUILDS[0], peer: BUILDS[1], within: 1.15, on }));

const SUFFIXES: Record<Scaling, string> = { multiply: "_scaled", divide: "_divided" };
/** An f32 that is no power of two, so that products round. */
const SCALE = 0.8125;

/** Both builds must give TypeScript's bits. */
async function conversionTask({ name, stem, conversion, isScaled }: Case): Promise<Task> {
  const exports = await shipped.importModule<ArrayFunction & ScaledFunction>(shipped.SHIPPED, stem);
  const src = sourceOf(conversion);
  if (!isScaled) return taskOf({ exports }, conversion, src);
  const expected = bytesOf(exports[camelCase(`${name}_array`)]!(src, SCALE));
  return { name, count: shipped.COUNT, repeats: 1, src: bytesOf(src), expected };
}

function casesOf(conversion: Conversion, stem: string): Case[] {
  if (!asksFor(conversion, "array")) return [];
  return ["", ...(conversion.scaled ?? []).map((scaling) => SUFFIXES[scaling])].map((suffix) => ({
    name: conversion.name + suffix,
    stem,
    conversion,
    isScaled: suffix !== "",
  }));
}

export const suite: Suite = async (context) => {
  const specs = shipped.shippedSpecs();
  const cases = specs
    .flatMap(({ conversions, stem }) => conversions.flatMap((each) => casesOf(each, stem)))
    .filter(({ name }) => context.wantsCase(`${name} conversions`));
  const subjects = shipped.narrowed(shipped.subjectsOf(specs), context.wantsCase);
  if (cases.length + subjects.length === 0) return [];

  const blocks = blockCode(shipped.SHIPPED, subjects);
  const headers = cases.map(({ stem }) => join(shipped.SHIPPED, `cuda/${stem}.cuh`));
  const calls = cases.map(({ name, isScaled }) =>
    arrayCall(name, ...(isScaled ? [`${SCALE}f`] : [])),
  );
  const all = ourBuilds(context.folder, {
    headers: [...new Set([...headers, ...blocks.headers])],
    calls: [...calls, ...blocks.calls],
  });
  // A run that is narrowed has time for the SSE and portable builds too.
  const entries = all.filter(
    ({ name }) => context.words.length > 0 || BUILDS.some((each) => each === name),
  );
  const list = [
    ...(await Promise.all(cases.map(conversionTask))),
    ...(await blockTasks(shipped.SHIPPED, subjects)),
  ];
  const tasks = new Map(list.map((task) => [task.name, task]));
  const results = await withContest(context, entries, (race) =>
    bestOfPasses([...tasks.keys()], (name, only) => race(tasks.get(name)!, only), {
      passes: 2,
      unsettled: (name, times) => unsettled(TARGETS, name, times),
    }),
  );
  return [
    {
      text: timesTable(
        results,
        entries.map(({ name }) => name),
      ),
    },
    { name: "builds", text: verdicts(TARGETS, results) },
  ];
};
