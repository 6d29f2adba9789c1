/** One WebAssembly SIMD module per conversion, as text. */
import { conversionKernel } from "../../algorithms/simd/kernel.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { SimdFrame } from "../../machines/frame.ts";
import { WASM } from "../../machines/wasm.ts";
import { layOutForm, vectorLocals } from "../../print/wat.ts";
import { convertGroup } from "../../schedule/simd/conversion.ts";
import { summaryOf } from "../contract.ts";
import type { Plan } from "../plan.ts";
import { render } from "../templates.ts";

const LOOP_INDENT = " ".repeat(6);

/** `scaled` says what a kernel that takes a scale does to a value. */
export function kernelText(
  spec: Pick<Spec, "fileName" | "advice">,
  plan: Plan,
  kernel = conversionKernel(plan.conversion, "wasm"),
  scaled?: string,
): string {
  const { conversion, from, to, isStochastic } = plan;
  const frame = new SimdFrame(WASM);
  convertGroup(frame, plan, kernel, ["src", "dst"]);
  return render("wasm/kernel", {
    spec,
    summary: summaryOf(conversion),
    isStochastic,
    scaled,
    constants: Array.from(frame.constants, ([name, value]) => ({ name, value })),
    locals: vectorLocals(frame),
    statements: frame.takeStatements().map((statement) => layOutForm(statement, LOOP_INDENT)),
    groupSize: frame.groupSize,
    srcStep: byteLength(from, frame.groupSize),
    dstStep: byteLength(to, frame.groupSize),
  });
}
