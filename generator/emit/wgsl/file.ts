/** Writes wgsl/<stem>.wgsl. */
import { layOutWgsl } from "../../print/wgsl.ts";
import type { FileWriter } from "../feature.ts";
import { render } from "../templates.ts";

export const wgslFile: FileWriter = async (spec, given) => {
  const pieces = [...given];
  const support = new Set(pieces.flatMap((piece) => piece.support ?? []));
  const sections = [...pieces.map((piece) => piece.code), ...support];
  return new Map([[`wgsl/${spec.stem}.wgsl`, layOutWgsl(render("wgsl/file", { spec, sections }))]]);
};
