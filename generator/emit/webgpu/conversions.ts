/** A conversion as a WebGPU kernel, with the functions that dispatch it. */
import { asksFor, isStochastic, type Conversion } from "../../model/conversion.ts";
import { camelCase } from "../../model/names.ts";
import { formOf } from "../output.ts";
import { layoutOf, planOf, sidesOf, type Side } from "../plan.ts";
import { render } from "../templates.ts";
import { arrayTypesOf } from "../typescript/elements.ts";
import { declareConversion as declareInWgsl } from "../wgsl/conversions.ts";
import { halfForms, hasHalfForms } from "../wgsl/halves.ts";
import { declareFunctions, wgslLiteral, type WebGpuFile } from "./file.ts";
import { groupSizeOf, groupStatements, putsOf } from "./group.ts";
import { declareCompute, type BufferPlan, type KernelPlan } from "./kernel.ts";

function bufferOf(name: string, { storedBits, highFirst }: Side): BufferPlan {
  return { name, bits: storedBits, ...(highFirst && { highFirst }) };
}

/** What a conversion's kernel and its scaled one share. */
export function mapPlan(
  conversion: Conversion,
): Pick<KernelPlan, "inputs" | "outputs" | "groupSize" | "puts" | "isStochastic"> {
  const sides = sidesOf(conversion);
  return {
    inputs: [bufferOf("src", sides.from)],
    outputs: [bufferOf("dst", sides.to)],
    groupSize: groupSizeOf(sides),
    puts: putsOf(sides),
    isStochastic: isStochastic(conversion),
  };
}

export function callContext(conversion: Conversion): object {
  const { from, to } = sidesOf(conversion);
  return {
    ...arrayTypesOf({ from, to }),
    name: camelCase(conversion.name),
    from,
    isStochastic: isStochastic(conversion),
    fromLayout: layoutOf(from),
    toLayout: layoutOf(to),
  };
}

export function declareConversion(file: WebGpuFile, conversion: Conversion): void {
  const [name, wgslName] = [camelCase(conversion.name), file.options.wgslPrefix + conversion.name];
  const functions = declareFunctions(
    file,
    conversion,
    `${name}Wgsl`,
    `\`${wgslName}_bits\` and its other forms`,
    () => declareInWgsl(file.shaders, conversion, conversion),
  );
  if (hasHalfForms(conversion, file.options)) {
    const summary = `The forms on \`f16\` that go with \`${name}Wgsl\` and \`enable f16;\``;
    const wgsl = (): string => wgslLiteral(halfForms(conversion, file.options));
    file.module.declare({
      ...formOf(conversion, true, `${name}HalfWgsl`),
      code: () => render("webgpu/functions", { name: `${name}HalfWgsl`, summary, wgsl: wgsl() }),
    });
  }
  if (!asksFor(conversion, "kernel")) return;
  const body = (): string => groupStatements(planOf(conversion), wgslName);
  const kernel = declareCompute(
    file,
    { name: conversion.name, ...mapPlan(conversion), functions, body },
    `kernel ${name}`,
  );
  file.module.declare({
    ...formOf(conversion, true, `${name}Record`, `${name}OnGpu`),
    code: () => render("webgpu/conversion", { ...callContext(conversion), wgslName, kernel }),
  });
}
