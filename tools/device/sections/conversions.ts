/** Describes a spec's conversions to program/conversions.cu, which holds their checks. */
import { C_TYPES, codeType, vectorType } from "../../../generator/emit/cuda/types.ts";
import { planOf, type Plan, type Side } from "../../../generator/emit/plan.ts";
import { relocate } from "../../../generator/link/reference.ts";
import type { Format } from "../../../generator/model/format.ts";
import {
  hasVendorLayout,
  holder,
  intrinsicBody,
  intrinsicFor,
  VENDOR_INCLUDES,
} from "../intrinsics.ts";
import {
  includeBoth,
  SOFTWARE_NAMESPACE,
  sourceFile,
  type Files,
  type Section,
} from "../section.ts";
import { torchLine } from "./torch.ts";
import { typicalInputs, vectorFile } from "./vectors.ts";

function sideFacts(side: Side, format: Format): string {
  const padding = format.kind === "float" ? format.paddingBits : 0;
  return `{${side.codeBits}, ${padding}, ${side.storedBits}, ${side.unitBits}, ${side.highFirst}}`;
}

/** A type for each function, since an overloaded name cannot be a template's argument. */
function caller(plan: Plan, type: string, callee: string, width?: number): string {
  const qualified = (text: string): string => relocate(text, (name) => `narrowcast::${name}`);
  return `struct ${type} {
  using In = ${width ? qualified(vectorType(plan.from, width)) : codeType(plan.from)};
  using Random = ${width ? `narrowcast::vec<unsigned, ${width}>` : "unsigned"};
  static ANYWHERE auto call(In x, const Random*${plan.isStochastic ? " random" : ""}) {
    return ${callee}(x${plan.isStochastic ? ", *random" : ""});
  }
};`;
}

/** NVIDIA's function, where it has one for the same layout. */
function peer({ conversion, from, to }: Plan): string | undefined {
  const intrinsic = intrinsicFor(conversion);
  if (!intrinsic) return undefined;
  const call = intrinsic.two ?? intrinsic.one;
  const lanes = intrinsic.two ? 2 : 1;
  if (![from, to].every((side) => hasVendorLayout(side, lanes))) return undefined;
  return `struct ${conversion.name}_peer {
  using In = ${call.takes};
  using Out = ${holder(lanes * to.storedBits)};
  static constexpr int lanes = ${lanes}, since = ${intrinsic.since ?? 0};
  static __device__ Out call(In x) { ${intrinsicBody(intrinsic, call, "Out")} }
};`;
}

export function conversionSubject(plan: Plan, isTimed: boolean, hasPeer = isTimed): string {
  const { conversion, from, to, isStochastic } = plan;
  const { name, widths } = conversion;
  const intrinsic = hasPeer ? peer(plan) : undefined;
  const arrays = `job.src_as<${C_TYPES[from.unitType]}>(), job.dst_as<${C_TYPES[to.unitType]}>(), job.count`;
  const counter = isStochastic ? ", job.seed, job.start" : "";
  const forms = [
    `function_form<${name}_scalar>("_bits", 0)`,
    ...widths.map((width) => `function_form<${name}_by${width}>("_x${width}", ${width})`),
  ];
  return [
    caller(plan, `${name}_software`, `${SOFTWARE_NAMESPACE}::${name}_bits`),
    caller(plan, `${name}_scalar`, `narrowcast::${name}_bits`),
    ...widths.map((width) =>
      caller(plan, `${name}_by${width}`, `narrowcast::${name}_x${width}`, width),
    ),
    ...(intrinsic ? [intrinsic] : []),
    `cudaError_t ${name}_whole(const Job& job) {
  if (job.machine == Machine::gpu) return narrowcast::${name}_launch(${arrays}, job.stream${counter});
  narrowcast::${name}_array(${arrays}${counter});
  return cudaSuccess;
}
const bool ${name}_added = add_conversion({
    "${name}", ${sideFacts(from, conversion.from)}, ${sideFacts(to, conversion.to)}, ${isStochastic ? conversion.randomBits : 0},
    {${forms.join(", ")}},
    run_calls<${name}_software>, ${name}_whole, ${isTimed}, ${intrinsic ? `run_peer<${name}_peer>` : "nullptr"}});
`,
  ].join("\n");
}

export const conversionSection: Section = (spec) => {
  const files: Files = new Map();
  if (spec.conversions.length === 0) return files;
  const isTimed = !spec.isProbe;
  const hasPeers = isTimed && spec.conversions.some(intrinsicFor);
  const includes = [
    ...(hasPeers ? [VENDOR_INCLUDES] : []),
    `#include "conversions.cuh"`,
    includeBoth(spec),
  ];
  const subjects = spec.conversions.map((each) => conversionSubject(planOf(each), isTimed));
  files.set(`src/conversions-${spec.stem}.cu`, sourceFile(includes, subjects));
  for (const conversion of spec.conversions) {
    files.set(`data/${conversion.name}.golden`, vectorFile(conversion, spec.isProbe));
    if (isTimed) files.set(`data/${conversion.name}.typical`, typicalInputs(conversion.from));
  }
  if (isTimed) files.set(`data/${spec.stem}.torch`, spec.conversions.map(torchLine).join(""));
  return files;
};
