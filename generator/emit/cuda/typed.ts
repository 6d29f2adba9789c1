/** Overloads that take arrays of generated types, or of NVIDIA's, for arrays of codes. */
import { refer } from "../../link/reference.ts";
import { isFractional, type Format } from "../../model/format.ts";
import type { Plan, Side } from "../plan.ts";
import { render } from "../templates.ts";
import type { CudaFile } from "./file.ts";
import { formatId } from "./guards.ts";
import { unlessUnchecked } from "./refusals.ts";
import { C_TYPES } from "./types.ts";
import { vendorElement } from "./vendor.ts";

export interface ArrayFunction {
  readonly name: string;
  readonly result: string;
  /** Those between the count and a stochastic conversion's seed, each as its type and its name. */
  readonly more?: readonly string[];
  readonly onlyReads?: boolean;
}

function declareHolder({ module }: CudaFile, format: Format, side: Side): string {
  const vendor = vendorElement(format, side);
  const facts = [C_TYPES[side.unitType], formatId(format), side.storedBits];
  const rare = vendor || side.highFirst ? [side.highFirst, ...(vendor ? [refer(vendor)] : [])] : [];
  const holder = `${refer("array_of")}<${[...facts, ...rare].join(", ")}>`;
  const self: string = module.declare({
    names: [`array_of_${format.name}`],
    key: `array of ${facts.join()} ${side.highFirst}`,
    visibility: "private",
    when: "host",
    code: () => `using ${self} = ${holder};\n`,
  });
  return self;
}

export function typedOverload(
  file: CudaFile,
  plan: Plan,
  { name, result, more = [], onlyReads = false }: ArrayFunction,
): string {
  const keys = (["from", "to"] as const).slice(0, onlyReads ? 1 : 2);
  const hasType = (key: "from" | "to"): boolean =>
    !isFractional(plan.conversion[key]) && !plan[key].unitType.startsWith("f") && !plan[key].isWide;
  if (!keys.some(hasType)) return "";
  const counter = ["unsigned seed = 0", "unsigned long long start_index = 0"];
  const parameters = [
    "unsigned long long count",
    ...more,
    ...(plan.isStochastic && !onlyReads ? counter : []),
  ];
  const text = render("cuda/typed", {
    name,
    result,
    arrays: keys.map((key) => ({
      name: key === "from" ? "src" : "dst",
      type: key === "from" ? "Src" : "Dst",
      codes: `${key === "from" ? "const " : ""}${C_TYPES[plan[key].unitType]}*`,
      holder: declareHolder(file, plan.conversion[key], plan[key]),
    })),
    parameters,
    arguments: parameters.map((parameter) => parameter.replace(" = 0", "").split(" ").at(-1)),
  });
  // A launcher is a template as it is.
  return `\n${result === "cudaError_t" ? text : unlessUnchecked([text])}`;
}
