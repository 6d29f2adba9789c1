/** The device's array function of one conversion: a few lines that fill in the shared kernel. */
import type { Format } from "../../model/format.ts";
import type { EmitOptions } from "../../model/spec.ts";
import type { Piece } from "../feature.ts";
import type { Plan, Side } from "../plan.ts";
import { render } from "../templates.ts";
import { wordsHolding } from "../vectors.ts";
import { kernelSupport, supportBlock } from "./support.ts";
import { C_TYPES, codeType, vectorType } from "./types.ts";
import { pairFunction } from "./vectors.ts";
import { VENDOR_ELEMENTS, vendorElement } from "./vendor.ts";

export function layoutType({ storedBits, highFirst }: Side): string {
  return `detail::layout<${storedBits}${highFirst ? ", true" : ""}>`;
}

function asCodes(format: Format, side: Side, pointer: "src" | "dst"): string {
  const vendor = vendorElement(format, side);
  const element = C_TYPES[side.unitType];
  if (vendor) return `detail::array_of<${element}, ${vendor}>::codes(${pointer})`;
  return `static_cast<${pointer === "src" ? "const " : ""}${element}*>(${pointer})`;
}

export function launchPiece(plan: Plan, options: EmitOptions): Piece {
  const { conversion, from, to, isStochastic } = plan;
  const pair = pairFunction(plan);
  const lanes = pair ? 2 : 1;
  const typeOf = (side: Side): string => (pair ? vectorType(side, 2) : codeType(side));
  const words = wordsHolding(from, lanes);
  const vendors = [vendorElement(conversion.from, from), vendorElement(conversion.to, to)];
  const vendor = vendors.some(Boolean) && {
    types: [...new Set(vendors.filter(Boolean))].join(" and "),
    src: asCodes(conversion.from, from, "src"),
    dst: asCodes(conversion.to, to, "dst"),
  };
  const code = render("cuda/launch", {
    name: conversion.name,
    isStochastic,
    srcType: C_TYPES[from.unitType],
    dstType: C_TYPES[to.unitType],
    fromLayout: layoutType(from),
    toLayout: layoutType(to),
    lanes,
    words,
    callee: pair ?? `${conversion.name}_bits`,
    argument: words > 1 ? `bit_cast<${typeOf(from)}>(words)` : "words[0]",
    resultType: typeOf(to),
    vendor,
  });
  const vendorSupport = vendor
    ? [supportBlock("cuda/vendor", options, { types: VENDOR_ELEMENTS })]
    : [];
  return { code, support: [kernelSupport(options), ...vendorSupport] };
}
