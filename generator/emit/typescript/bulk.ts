/** The TypeScript functions on vectors and arrays. */
import type { Module } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import { binadeTableOf } from "../../algorithms/binades.ts";
import { indexProgram, tableOf, type Table } from "../../algorithms/table.ts";
import { WORD_BITS } from "../../ir/node.ts";
import { camelCase } from "../../model/names.ts";
import { codeHolder } from "../../model/storage.ts";
import { printTypeScript } from "../../print/typescript.ts";
import { helper, type OutputFile } from "../output.ts";
import { groupOf, type Group } from "../packing.ts";
import { layoutOf, offset, times, type Plan, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { binadeLookup } from "./binades.ts";
import {
  ARRAY_TYPES,
  arrayTypesOf,
  elementSyntax,
  holdsBytes,
  writable,
  type Access,
} from "./elements.ts";

/** A lookup is so short that the loop's own checks would otherwise take most of the time. */
const TABLE_UNROLLING = 4;

/** What references to the conversion start with, and what goes before each function. */
interface Naming {
  readonly key: string;
  readonly export: string;
}

function signatureOf(plan: Plan, naming: Naming): object {
  return {
    ...naming,
    ...plan,
    name: camelCase(plan.conversion.name),
    ...arrayTypesOf(plan),
  };
}

export function vectorFunction(plan: Plan, width: number, naming: Naming): string {
  const { from, to } = plan;
  const lengthOf = (side: Side, array: string): string =>
    side.isPacked ? `(${array}.length * 8) / ${side.codeBits}` : `${array}.length`;
  const statements = times(width, (lane) => {
    const syntax = elementSyntax(plan, {
      key: naming.key,
      src: from.isWide ? "srcWords" : "src",
      dst: to.isWide ? "dstWords" : to.isPacked ? "dstBytes" : "dst",
      readsFloats: true,
      random: () => `random[${offset("randomIndex", lane)}]!`,
    });
    return syntax.write(offset("dstIndex", lane), syntax.read(offset("srcIndex", lane)));
  });
  return render("typescript/vector", {
    ...signatureOf(plan, naming),
    width,
    isSingle: width === 1,
    isPacked: from.isPacked || to.isPacked,
    srcLength: lengthOf(from, "src"),
    dstLength: lengthOf(to, "dst"),
    statements: [
      ...(from.isWide ? [`const srcWords = ${refer("wordsOf")}(src);`] : []),
      ...(to.isWide ? [`const dstWords = ${refer("wordsOf")}(dst);`] : []),
      ...(to.isPacked ? [`const dstBytes = ${writable(to, "dst")};`] : []),
      ...statements,
    ],
  });
}

function lookUp(from: Side, table: Table): (code: string) => string {
  const heldBits = from.isPacked || from.unitType.startsWith("i") ? WORD_BITS : from.unitBits;
  return (code) => {
    const program = indexProgram(
      table,
      /^\w+\[[^\]]*\]!$/.test(code) ? code : `(${code})`,
      heldBits,
    );
    return `table[${printTypeScript(program).results[0]}]!`;
  };
}

function groupContext(group: Group): object {
  return {
    ...group,
    cursors: group.cursors.map((cursor) => ({ ...cursor, isSingle: cursor.step === 1 })),
  };
}

/** Gives a reference to an unrolled loop, for a conversion that a table of binades can describe. */
function binadeLoop(module: Module, plan: Plan, access: Access): string | undefined {
  const { conversion, from } = plan;
  const table = binadeTableOf(conversion);
  if (!table) return undefined;
  const { key, src } = access;
  const name = camelCase(conversion.name);
  const lookUpBinade = (code: string): string => {
    const lookup = binadeLookup(module, conversion, table, key, refer(`${key}Bits`));
    return `${helper(module, `${name}ByTable`, lookup, `${key} by table`)}(${code})`;
  };
  // A wide source's function on words has the table already.
  const needsLookup = !from.isWide && !table.isUniform;
  const syntax = elementSyntax(plan, needsLookup ? { ...access, lookUp: lookUpBinade } : access);
  const context = {
    src,
    outType: ARRAY_TYPES[plan.to.unitType],
    group: groupContext(groupOf(plan, syntax, TABLE_UNROLLING)),
  };
  const code = (self: string): string => render("typescript/chunk", { ...context, self });
  return helper(module, `${name}Chunk`, code, `chunk of ${key}`);
}

export function arrayFunction({ module, options }: OutputFile, plan: Plan, naming: Naming): string {
  const { from, to } = plan;
  const needsWords = (side: Side): boolean => side.isWide || side.unitType === "f32";
  const access: Access = {
    key: naming.key,
    src: needsWords(from) ? "words" : "src",
    dst: "out",
    readsFloats: false,
    random: (index) => `${refer("randomAt")}(stream, ${index})`,
  };
  const syntax = elementSyntax(plan, access);
  const table = tableOf(plan.conversion, plan.program);
  const group = table
    ? groupOf(
        plan,
        elementSyntax(plan, { ...access, lookUp: lookUp(from, table) }),
        TABLE_UNROLLING,
      )
    : groupOf(plan, syntax);
  return render("typescript/array", {
    ...signatureOf(plan, naming),
    hasWasm: options.wasm,
    src: access.src,
    chunk: !table && binadeLoop(module, plan, access),
    returnsClamped: holdsBytes(to) && naming.export !== "",
    fromLayout: layoutOf(from),
    toLayout: layoutOf(to),
    views: [
      ...(needsWords(from) ? [`const words = ${refer("wordsOf")}(src);`] : []),
      `const out = ${needsWords(to) ? `${refer("wordsOf")}(job.dst)` : writable(to, "job.dst")};`,
    ],
    table: table && {
      type: ARRAY_TYPES[codeHolder(plan.conversion.to)],
      length: 2 ** table.indexBits,
      dropped: table.dropped,
    },
    group: groupContext(group),
    single: syntax.write("i", syntax.read("i")),
  });
}
