/** How the host's loops read and write one element of an array. */
import { appendProgram, readProgram } from "../../algorithms/packed.ts";
import { refer } from "../../link/reference.ts";
import { printCuda } from "../../print/cuda.ts";
import { accessorContext, accessorName, type AccessorSyntax } from "../accessors.ts";
import type { Side } from "../plan.ts";
import { render } from "../templates.ts";
import type { CudaFile } from "./file.ts";
import { C_TYPES } from "./types.ts";

const SYNTAX: AccessorSyntax = {
  print: printCuda,
  index: "static_cast<unsigned>(index)",
  byte: (at) => `unsigned{bytes[${at}]}`,
};

const VERBS = {
  read: { plain: "load", build: readProgram },
  append: { plain: "store", build: appendProgram },
};

/** Gives a reference to the helper that moves one element of a side. */
export function accessor({ module }: CudaFile, side: Side, verb: keyof typeof VERBS): string {
  const { plain, build } = VERBS[verb];
  if (!side.isPacked) return `${refer(plain)}<${C_TYPES[`u${side.unitBits}`]}>`;
  const name: string = module.declare({
    names: [accessorName(verb, side)],
    visibility: "private",
    when: "host",
    code() {
      const { stores, ...context } = accessorContext(side, build, SYNTAX);
      return render(`cuda/packed-${verb}`, { ...context, name, stores: stores.toReversed() });
    },
  });
  return name;
}
