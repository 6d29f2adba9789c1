/** What the arguments of `add` ask for, as entries of a spec. */
import { isDeepStrictEqual } from "node:util";
import type { Conversion } from "../model/conversion.ts";
import { quote } from "../spec/problems.ts";
import { didYouMeanName } from "../spec/respell.ts";
import type { LoadedSpec, Run } from "../spec/run.ts";
import type { SpecSource } from "../spec/text.ts";
import { canBeType } from "../spec/types.ts";
import { conversionsOf, loadRun, typeOf } from "./arguments.ts";
import type { Entry, SectionName } from "./spec-editing.ts";
import { UsageError } from "./terminal.ts";

export interface EntryFlags {
  readonly rounding?: string;
  readonly overflow?: string;
  readonly width?: string[];
  readonly name?: string;
}

/** The entries that a spec lacks, by name. */
export type NewEntries = Readonly<Record<SectionName, ReadonlyMap<string, Entry>>>;

/** `context` holds the spec, and those that only lend it definitions. */
export function newEntries(
  context: readonly SpecSource[],
  wanted: readonly string[],
  flags: EntryFlags,
): NewEntries {
  const run = loadRun(context);
  const spec = run.specs[context.findIndex((source) => !source.definitionsOnly)]!;
  const sectionOf = (given: string): SectionName => {
    if (given.includes(":")) return "conversions";
    if (run.blocks.find(given)) return "blocks";
    if (run.formats.find(given)) return "types";
    const advice = 'Write a pair as in f32:e4m3, or a name that "narrowcast describe" lists.';
    throw new UsageError(
      `${quote(given)} is not a pair of formats, nor a block or a format`,
      didYouMeanName(given, [...run.blocks.names(), ...run.formats.names()], advice),
    );
  };
  const of = (section: SectionName): string[] =>
    wanted.filter((each) => sectionOf(each) === section);
  return {
    conversions: newConversions(run, spec, of("conversions"), flags),
    types: newTypes(run, spec, of("types"), flags),
    blocks: newBlocks(run, spec, of("blocks"), flags),
  };
}

function nameIsTaken(name: string, kind: string, spec: LoadedSpec): UsageError {
  return new UsageError(
    `the name ${quote(name)} is taken by a different ${kind}`,
    `Give this one its own --name, or edit ${spec.path}.`,
  );
}

function newConversions(
  { formats }: Run,
  spec: LoadedSpec,
  pairs: readonly string[],
  { rounding, overflow, width, name }: EntryFlags,
): Map<string, Entry> {
  const present = new Map<string, Conversion>(spec.conversions.map((each) => [each.name, each]));
  const entries = new Map<string, Entry>();
  for (const pair of pairs) {
    const [from, to, ...rest] = pair.split(":");
    if (!from || !to || rest.length > 0) {
      throw new UsageError(`${quote(pair)} is not a pair of formats`, "Write it as in f32:e4m3.");
    }
    for (const conversion of conversionsOf(
      { from, to, rounding, overflow, width, name },
      formats,
    )) {
      const earlier = present.get(conversion.name);
      const widths = width ? conversion.widths : earlier?.widths;
      const only = earlier?.only && { only: earlier.only };
      const scaled = earlier?.scaled && { scaled: earlier.scaled };
      if (isDeepStrictEqual(earlier, { ...conversion, widths, ...only, ...scaled })) continue;
      if (earlier) throw nameIsTaken(conversion.name, "conversion", spec);
      present.set(conversion.name, conversion);
      entries.set(conversion.name, {
        from: conversion.from.name,
        to: conversion.to.name,
        ...(rounding && { rounding }),
        ...(overflow && { overflow }),
        ...(width && { width: conversion.widths }),
        ...(name && { name: conversion.name }),
      });
    }
  }
  return entries;
}

function newTypes(
  { formats }: Run,
  spec: LoadedSpec,
  names: readonly string[],
  { rounding, overflow, width, name }: EntryFlags,
): Map<string, Entry> {
  const present = new Map(spec.types.map((each) => [each.name, each]));
  const entries = new Map<string, Entry>();
  for (const given of names) {
    if (!canBeType(formats.find(given)!)) {
      throw new UsageError(
        `${quote(given)} is not a pair of formats, and cannot be a number type`,
        `Ask for a conversion, as in ${given}:f16.`,
      );
    }
    if (width)
      throw new UsageError(
        `--width is for conversions, and ${given} asks for a type`,
        `Add ${given} without it.`,
      );
    const type = typeOf({ format: given, rounding, overflow, name }, formats);
    const earlier = present.get(type.name);
    const isAsked = (key: "rounding" | "overflow"): boolean => earlier?.[key] === type[key];
    const isSame =
      earlier?.format === type.format &&
      (!rounding || isAsked("rounding")) &&
      (!overflow || isAsked("overflow"));
    if (isSame) continue;
    if (earlier) throw nameIsTaken(type.name, "type", spec);
    present.set(type.name, type);
    entries.set(type.name, {
      format: type.format.name,
      ...(rounding && { rounding }),
      ...(overflow && { overflow }),
      ...(name && { name: type.name }),
    });
  }
  return entries;
}

function newBlocks(
  { blocks }: Run,
  spec: LoadedSpec,
  names: readonly string[],
  flags: EntryFlags,
): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const given of names) {
    const { name } = blocks.find(given)!.block;
    const flag = (["rounding", "overflow", "width", "name"] as const).find((key) => flags[key]);
    if (flag) {
      const fix = `Add ${name} without it, then set its options in ${spec.path}.`;
      throw new UsageError(`--${flag} is for conversions, and ${name} is a block`, fix);
    }
    if (!spec.blocks.some((block) => block.name === name)) entries.set(name, name);
  }
  return entries;
}
