/** `cast<To>` in C++: each conversion answers for its formats and options. */
import { entryKey } from "../../link/module.ts";
import { refer } from "../../link/reference.ts";
import {
  asksFor,
  canFallOutside,
  hasFractionalFormat,
  isStochastic,
  type Conversion,
} from "../../model/conversion.ts";
import { hasNan } from "../../model/format.ts";
import type { Owner } from "../output.ts";
import { planOf, sidesOf, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { canOverflow, isExact } from "../types/exactness.ts";
import { digestOf, type CudaFile } from "./file.ts";
import { lanesOf } from "./launch.ts";
import { formatTag, optionArguments } from "./tags.ts";
import { codeType, vectorType } from "./types.ts";
import { gainsByVectors, vectorFunction } from "./vectors.ts";

interface Signature {
  readonly parameters: readonly string[];
  readonly key: readonly string[];
}

/** An option that cannot change a result stays a parameter, so that it matches whatever is asked. */
function signatureOf(conversion: Conversion): Signature {
  const { from, to } = conversion;
  const fixed = optionArguments(conversion);
  const slots = [
    ["rounding", "Rounding", !isExact(from, to) && fixed.rounding],
    ["overflow", "Overflow", canOverflow(from, to) && fixed.overflow],
    ["outside_rule", "Outside", canFallOutside(from, to) && fixed.outside],
    ["typename", "Nan", hasNan(from) && fixed.nan],
  ] as const;
  return {
    parameters: slots.flatMap(([kind, parameter, given]) => (given ? [] : `${kind} ${parameter}`)),
    key: [...[from, to].map(formatTag), ...slots.map(([, name, given]) => given || name)],
  };
}

function heldType(side: Side, width: number): string {
  const spacing = `spacing<${side.storedBits}${side.highFirst ? ", true" : ""}>`;
  return `held<${vectorType(side, width)}, ${width}, ${spacing}>`;
}

export interface Offer {
  /** Those at which some device gains by a vector form are offered too. */
  readonly widths?: () => readonly number[];
  /** Without one, it is left out if the header has a conversion with the same results. */
  readonly owner?: Owner;
  readonly brings?: readonly string[];
  /** Whether it gives way to another header's too. */
  readonly isFallback?: boolean;
}

/** Makes `cast` know a conversion, and gives the key of that. */
export function offerToCast(
  file: CudaFile,
  conversion: Conversion,
  { widths = () => [], owner, brings = [], isFallback = false }: Offer,
): string {
  const signature = signatureOf(conversion);
  // Conversions that give the same results share it, in whichever header.
  const guard = `cast_${digestOf(signature.key)}`;
  const { from, to } = sidesOf(conversion);
  const shared = { names: [], place: "shared", uses: ["cast"] } as const;
  const declareForm = (width: number): string => {
    const key = `${guard}_x${width}`;
    file.module.declare({
      ...shared,
      key,
      guard: key,
      visibility: "private",
      code: () =>
        render("cuda/cast", {
          ...signature,
          callee: vectorFunction(file, planOf(conversion), width, ""),
          form: { from: heldType(from, width), to: heldType(to, width) },
        }),
    });
    return key;
  };
  const { name, isHelper } = conversion;
  const brought: string[] = [];
  file.module.declare({
    ...shared,
    key: guard,
    guard: isFallback ? `${guard}_fallback` : guard,
    owner,
    visibility: owner ? "public" : "private",
    brings: brought,
    code() {
      // Finding the widths takes a search, which only a header that is written should pay for.
      const gains = (width: number): boolean => {
        const plan = planOf(conversion);
        return width > 1 && Number.isInteger(width) && gainsByVectors(plan, width);
      };
      brought.push(...widths().filter(gains).map(declareForm), ...brings);
      return render("cuda/cast", {
        ...signature,
        callee: refer(`${isHelper ? name : entryKey(name)}_bits`),
        form: false,
        isFallback,
        isConstant: !owner,
        fromType: codeType(from),
        toType: codeType(to),
      });
    },
  });
  return guard;
}

/** `builtIns` are the keys of the conversions that `cast` always has. */
export function declareCast(
  file: CudaFile,
  conversion: Conversion,
  builtIns: readonly string[],
): void {
  // `cast` has no way to ask for an intermediate format, or to pass a random number.
  if (conversion.via !== undefined || isStochastic(conversion) || !asksFor(conversion, "cast"))
    return;
  // No type has such a format, and its tag would be that of a plain integer.
  if (hasFractionalFormat(conversion)) return;
  const asked = asksFor(conversion, "vector") ? conversion.widths : [];
  const widths = (): number[] => [2, ...asked, lanesOf(planOf(conversion))];
  offerToCast(file, conversion, { widths, owner: conversion, brings: builtIns });
}
