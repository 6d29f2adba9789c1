/** One WebAssembly SIMD module per conversion, as text. */
import { laneProgram } from "../../algorithms/lanes.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { form, Frame, GROUP_SIZE, printWat, type Lanes } from "../../print/wat.ts";
import { summaryOf } from "../contract.ts";
import { times, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { laneBitsOf, loadGroup, storeGroup } from "./memory.ts";
import { declarationsOf, takeStatements } from "./text.ts";

const LOOP_INDENT = 6;

function randomInputs(frame: Frame): Lanes[] {
  const everyLane = (name: string): string => form("i32x4.splat", `(local.get $${name})`);
  const lane = (at: number): string => {
    const distances = times(4, (index) => at * 4 + index);
    return form("i32x4.add", everyLane("done"), frame.constant("lanes", 32, distances));
  };
  const uniforms = ["key", "startLow", "startHigh"].map((name) => () => everyLane(name));
  return [...uniforms, lane].map((vector) => ({ bits: 32, vector }));
}

export function kernelText(spec: Spec, plan: Plan): string {
  const { conversion, from, to, isStochastic } = plan;
  const frame = new Frame();
  const resultBits = laneBitsOf(to);
  const inputs = [
    ...loadGroup(frame, from, resultBits),
    ...(isStochastic ? randomInputs(frame) : []),
  ];
  const program = laneProgram(conversion, from.storedBits);
  storeGroup(frame, to, printWat(program, frame, inputs, resultBits));
  return render("wasm/kernel", {
    spec,
    summary: summaryOf(conversion),
    isStochastic,
    ...declarationsOf(frame),
    statements: takeStatements(frame, LOOP_INDENT),
    groupSize: GROUP_SIZE,
    srcStep: byteLength(from, GROUP_SIZE),
    dstStep: byteLength(to, GROUP_SIZE),
  });
}
