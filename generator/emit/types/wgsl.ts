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
import { named, type Feature, type Name, type Piece } from "../feature.ts";
import { layoutOf, planOf } from "../plan.ts";
import { render } from "../templates.ts";
import { conversionNames } from "../wgsl/conversions.ts";
import { wgslFunctions } from "../wgsl/functions.ts";
import { factsOf } from "./facts.ts";
import { codeFunctions, functionNames, typeSummary } from "./functions.ts";
import { sideOf } from "./typescript.ts";

const MACHINES = MACHINES_BY_TARGET.wgsl;

function typeNames(type: NumberType, prefix: string): Name[] {
  const straddles = straddlesWords(storageOf(type.format, type.packing));
  const access = ["word", ...(straddles ? ["last_word"] : []), "get", "set"];
  const endings = [...factsOf(type).map((fact) => fact.name), ...access];
  const names = [...endings.map((end) => `${type.name}_${end}`), ...functionNames(type)];
  const converters = conversionsOf(type, MACHINES).flatMap((each) => conversionNames(each, prefix));
  return [
    ...named(
      "public",
      names.map((name) => prefix + name),
      type,
    ),
    ...converters.map((name) => ({ ...name, owner: type })),
  ];
}

function typePiece(type: NumberType, prefix: string): Piece {
  const side = sideOf(type);
  const code = render("types/wgsl", {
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
  const converters = conversionsOf(type, MACHINES).flatMap((conversion) =>
    wgslFunctions(planOf(conversion), prefix + conversion.name),
  );
  return { code: [code, ...converters].join("\n") };
}

export const wgslTypes: Feature = {
  names: (spec, { wgslPrefix }) => spec.types.flatMap((type) => typeNames(type, wgslPrefix)),
  pieces: (spec, { wgslPrefix }) => spec.types.map((type) => () => typePiece(type, wgslPrefix)),
};
