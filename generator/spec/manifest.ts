/** manifest.json: the files that each spec owns, and each symbol with its resolved options. */
import type { Block } from "../model/block.ts";
import { isStochastic, type Conversion, type Scaling } from "../model/conversion.ts";
import type { Format } from "../model/format.ts";
import {
  formatsOf,
  recordBytes,
  shorthandOf,
  type ScaleLayout,
  type ShapeLimits,
  type Wording,
} from "../model/formula/formula.ts";
import { formulaOf, isShorthand, type BlockEntry } from "../model/formula/shorthand.ts";
import { MARKER, type DeclaredSymbol, type Language } from "../model/spec.ts";
import type { Packing } from "../model/storage.ts";
import type { RunOptions } from "./options.ts";
import type { LoadedSpec } from "./run.ts";

export const MANIFEST_PATH = "manifest.json";
export const MANIFEST_VERSION = 1;

export interface Manifest {
  readonly comment: string;
  readonly version: number;
  readonly specs: readonly ManifestSpec[];
}

export interface ManifestSpec {
  readonly source: string;
  readonly stem: string;
  readonly options: RunOptions;
  /** A file that several specs share is listed under each. */
  readonly files: readonly string[];
  readonly formats: readonly Format[];
  readonly conversions: readonly ManifestConversion[];
  readonly types: readonly ManifestType[];
  readonly blocks: readonly (ManifestBlock | ManifestFormula)[];
}

export interface ManifestConversion extends Pick<
  Conversion,
  "name" | "rounding" | "overflow" | "outside" | "packing" | "widths" | "only"
> {
  readonly from: string;
  readonly to: string;
  readonly via?: string;
  readonly randomBits?: number;
  /** `true` stands for multiply alone, as in a spec. */
  readonly scaled?: true | readonly Scaling[];
  readonly nan: string | { readonly positive: string; readonly negative: string };
  readonly symbols: Partial<Record<Language, string[]>>;
}

export interface ManifestType extends Pick<
  ManifestConversion,
  "name" | "rounding" | "overflow" | "nan" | "outside" | "symbols"
> {
  readonly format: string;
  readonly packing: Packing;
}

interface MatrixFacts {
  readonly inRows?: true;
  readonly scaleLayout?: ScaleLayout;
  readonly limits?: ShapeLimits;
}

export interface ManifestBlock extends Omit<Block, "element" | "scale">, MatrixFacts {
  readonly element: string;
  readonly scale: string;
  readonly symbols: ManifestConversion["symbols"];
}

export interface ManifestFormula
  extends Wording, MatrixFacts, Pick<ManifestBlock, "name" | "only" | "symbols"> {
  readonly record?: { readonly values: number; readonly bytes: number };
}

export function blockEntry(
  block: BlockEntry,
): Omit<ManifestBlock, "symbols"> | Omit<ManifestFormula, "symbols"> {
  if (isShorthand(block)) return { ...block, element: block.element.name, scale: block.scale.name };
  const { name, only, extent, tensors, source, rowsOf } = block;
  if (rowsOf) {
    const flat = blockEntry(shorthandOf(block) ?? rowsOf.record);
    return {
      ...flat,
      inRows: true,
      scaleLayout: rowsOf.scaleLayout,
      limits: extent as ShapeLimits,
      only,
    };
  }
  const size =
    typeof extent === "number"
      ? { record: { values: extent, bytes: recordBytes(tensors[0]!) } }
      : { limits: extent };
  return { name, ...size, ...(source as Wording), only };
}

export function manifestSpec(
  spec: LoadedSpec,
  options: RunOptions,
  files: Iterable<string>,
  symbols: readonly DeclaredSymbol[],
): ManifestSpec {
  const byOwner = new Map<string, ManifestConversion["symbols"]>();
  for (const { owner, scope, target, name } of symbols) {
    if (!owner || scope !== "public") continue;
    const owned = byOwner.get(owner.name) ?? {};
    (owned[target] ??= []).push(name);
    byOwner.set(owner.name, owned);
  }
  const formats = spec.conversions.flatMap(({ from, via, to }) =>
    via ? [from, via, to] : [from, to],
  );
  formats.push(...spec.types.map(({ format }) => format));
  formats.push(...spec.blocks.map(formulaOf).flatMap(formatsOf));
  return {
    source: spec.path,
    stem: spec.stem,
    options,
    files: [...files].sort(),
    formats: [...new Set(formats)].filter((format) => !("isImplied" in format)),
    conversions: spec.conversions.map((conversion) => ({
      ...resolvedOptions(conversion),
      symbols: byOwner.get(conversion.name) ?? {},
    })),
    types: spec.types.map(({ name, format, rounding, overflow, nan, outside, packing }) => ({
      name,
      format: format.name,
      rounding,
      overflow,
      nan: nanEntry(nan),
      outside,
      packing,
      symbols: byOwner.get(name) ?? {},
    })),
    blocks: spec.blocks.map((block) => ({
      ...blockEntry(block),
      symbols: byOwner.get(block.name) ?? {},
    })),
  };
}

function nanEntry(nan: Conversion["nan"]): ManifestConversion["nan"] {
  const hex = (code: bigint): string => `0x${code.toString(16)}`;
  return typeof nan === "string"
    ? nan
    : { positive: hex(nan.positive), negative: hex(nan.negative) };
}

export function resolvedOptions(conversion: Conversion): Omit<ManifestConversion, "symbols"> {
  const { name, from, via, to, rounding, randomBits, overflow, nan, outside, scaled } = conversion;
  return {
    name,
    from: from.name,
    ...(via && { via: via.name }),
    to: to.name,
    rounding,
    ...(isStochastic(conversion) && { randomBits }),
    overflow,
    nan: nanEntry(nan),
    outside,
    packing: conversion.packing,
    widths: conversion.widths,
    ...(scaled && { scaled: scaled.includes("divide") ? scaled : true }),
    ...(conversion.only && { only: conversion.only }),
  };
}

/** The order of the specs does not depend on that of the command line. */
export function printManifest(specs: readonly ManifestSpec[]): string {
  const manifest: Manifest = {
    comment: `${MARKER}. Do not edit.`,
    version: MANIFEST_VERSION,
    specs: specs.toSorted((a, b) => (a.stem < b.stem ? -1 : 1)),
  };
  return `${JSON.stringify(manifest, null, 2).replace(FLAT_LIST, layOutList)}\n`;
}

const LINE_WIDTH = 100;
const FLAT_LIST = /^( *)("\w+": )\[\n((?: *["\d].*\n)+?) *\](,?)$/gm;

/** Lays a list out as prettier does, which would itself take a millisecond per conversion. */
function layOutList(list: string, indent: string, key: string, body: string, end: string): string {
  const items = body.trim().split(/\n */);
  const oneLine = `${indent}${key}[${items.join(" ")}]${end}`;
  if (oneLine.length <= LINE_WIDTH) return oneLine;
  if (body.includes('"')) return list;
  const room = LINE_WIDTH - indent.length - 2;
  const rows = items.join(" ").match(new RegExp(`\\S.{0,${room - 1}}(?= |$)`, "g")) ?? [];
  return [`${indent}${key}[`, ...rows.map((row) => `${indent}  ${row}`), `${indent}]${end}`].join(
    "\n",
  );
}
