/** One WebAssembly SIMD module per conversion, as text. */
import { conversionKernel } from "../../algorithms/simd/kernel.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { Frame, GROUP_SIZE } from "../../print/wat.ts";
import { summaryOf } from "../contract.ts";
import type { Plan } from "../plan.ts";
import { convertGroup } from "../simd/group.ts";
import { render } from "../templates.ts";
import { declarationsOf, takeStatements } from "./text.ts";

const LOOP_INDENT = 6;

export function kernelText(
  spec: Pick<Spec, "fileName">,
  plan: Plan,
  kernel = conversionKernel(plan.conversion, "wasm"),
): string {
  const { conversion, from, to, isStochastic } = plan;
  const frame = new Frame();
  convertGroup(frame, plan, kernel);
  return render("wasm/kernel", {
    spec,
    summary: summaryOf(conversion),
    isStochastic,
    isScaled: kernel.inputs.some(({ name }) => name === "scale"),
    ...declarationsOf(frame),
    statements: takeStatements(frame, LOOP_INDENT),
    groupSize: GROUP_SIZE,
    srcStep: byteLength(from, GROUP_SIZE),
    dstStep: byteLength(to, GROUP_SIZE),
  });
}
