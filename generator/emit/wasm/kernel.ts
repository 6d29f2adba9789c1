/** One WebAssembly SIMD module per conversion, as text. */
import { laneProgram } from "../../algorithms/lanes.ts";
import type { Spec } from "../../model/spec.ts";
import { byteLength } from "../../model/storage.ts";
import { form, Frame, GROUP_SIZE, printWat, type Lanes } from "../../print/wat.ts";
import { summaryOf } from "../contract.ts";
import { times, type Plan } from "../plan.ts";
import { render } from "../templates.ts";
import { laneBitsOf, loadGroup, storeGroup } from "./memory.ts";

const LINE_WIDTH = 100;
const LOOP_INDENT = "      ";

/** Puts a form's operands on lines of their own where it is too long for one. */
function layOut(text: string, indent: string): string {
  const firstOperand = text.indexOf("(", 1);
  if (indent.length + text.length <= LINE_WIDTH || firstOperand < 0) return indent + text;
  const operands: string[] = [];
  let depth = 0;
  let start = firstOperand;
  for (let at = firstOperand; at < text.length - 1; at++) {
    if (text[at] === "(" && depth++ === 0) start = at;
    if (text[at] === ")" && --depth === 0) operands.push(text.slice(start, at + 1));
  }
  const lines = operands.map((operand) => layOut(operand, `${indent}  `));
  return `${indent}${text.slice(0, firstOperand - 1)}\n${lines.join("\n")})`;
}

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
    constants: [...frame.constants.values()],
    locals: Object.values(groupByStem(frame.locals)).map((names) =>
      names.map((name) => `(local $${name} v128)`).join(" "),
    ),
    statements: frame.statements.map((statement) => layOut(statement, LOOP_INDENT)),
    groupSize: GROUP_SIZE,
    srcStep: byteLength(from, GROUP_SIZE),
    dstStep: byteLength(to, GROUP_SIZE),
  });
}

/** Locals that are parts of one value are declared on one line. */
function groupByStem(names: readonly string[]): Record<string, string[]> {
  const groups: Record<string, string[]> = {};
  for (const name of names) (groups[name.split(".")[0]!] ??= []).push(name);
  return groups;
}
