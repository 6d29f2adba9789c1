/** The run-time code of functions that scale: f32 arithmetic on bit patterns. */
import { render } from "../templates.ts";
import { sharedSupport, supportNames } from "./support.ts";

const OPERATORS = { add: "+", mul: "*", div: "/" };

export function floatSupport(): string[] {
  return [sharedSupport(), render("typescript/float", { operators: OPERATORS })];
}

export function floatSupportNames(): string[] {
  return [
    ...supportNames("typescript/float"),
    ...Object.keys(OPERATORS).map((name) => `${name}F32`),
  ];
}
