/** A spec's types in WGSL. */
import {
  getProgram,
  setProgram,
  straddlesWords,
  wordIndexProgram,
} from "../../algorithms/element.ts";
import { storageOf } from "../../model/storage.ts";
import { conversionsOf, MACHINES_BY_TARGET, type NumberType } from "../../model/type.ts";
import { printWgsl } from "../../print/wgsl.ts";
import { formOf } from "../output.ts";
import { layoutOf } from "../plan.ts";
import { render } from "../templates.ts";
import { factsOf } from "../types/facts.ts";
import { codeFunctions, functionNames, sideOf, typeSummary } from "../types/functions.ts";
import { declareConversion } from "./conversions.ts";
import type { WgslFile } from "./file.ts";

function typeNames(type: NumberType, prefix: string): string[] {
  const straddles = straddlesWords(storageOf(type.format, type.packing));
  const access = ["word", ...(straddles ? ["last_word"] : []), "get", "set"];
  const endings = [...factsOf(type).map((fact) => fact.name), ...access];
  const names = [...endings.map((end) => `${type.name}_${end}`), ...functionNames(type)];
  return names.map((name) => prefix + name);
}

function typeCode(type: NumberType, prefix: string): string {
  const side = sideOf(type);
  return render("wgsl/number", {
    name: prefix + type.name,
    summary: typeSummary(type),
    // The other numbers stay abstract, so that they fit whatever they are used with.
    facts: factsOf(type).map((fact) => ({ ...fact, suffix: fact.kind === "code" ? "u" : "" })),
    functions: codeFunctions(type, printWgsl, (name) => prefix + name),
    layout: layoutOf(side),
    straddles: straddlesWords(side),
    firstWord: printWgsl(wordIndexProgram(side, "first")),
    lastWord: printWgsl(wordIndexProgram(side, "last")),
    get: printWgsl(getProgram(side)),
    set: printWgsl(setProgram(side)),
  });
}

export function declareType(file: WgslFile, type: NumberType): void {
  const prefix = file.options.wgslPrefix;
  file.module.declare({
    ...formOf(type, true, ...typeNames(type, prefix)),
    code: () => typeCode(type, prefix),
  });
  for (const conversion of conversionsOf(type, MACHINES_BY_TARGET.wgsl))
    declareConversion(file, conversion, type);
}
