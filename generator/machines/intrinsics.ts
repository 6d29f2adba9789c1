/** What the instruction sets of C++ spell alike. Each has its helpers in templates/cuda/library/. */
import type { SimdUnit } from "../ir/simd/vector.ts";
import { refer } from "../link/reference.ts";
import { snakeVariable } from "../model/names.ts";
import type { Address, InstructionSet, Spelling } from "./instruction-set.ts";

const LANE_TYPES = { 8: "unsigned char", 16: "unsigned short", 32: "unsigned" };

export function call(callee: string, ...args: (string | number)[]): string {
  return `${callee}(${args.join(", ")})`;
}

function literal(value: number): string {
  return value < 10 ? String(value) : `0x${value.toString(16)}`;
}

function spell(name: string): string {
  return snakeVariable(name).replace(".", "_");
}

export function address({ pointer, offset }: Address): string {
  return offset === 0
    ? spell(pointer)
    : `${spell(pointer)} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}`;
}

export function helperOf(unit: SimdUnit, name: string): string {
  return refer(`${unit}_${name}`);
}

export function byHelper(unit: SimdUnit, name: string): Spelling {
  return ({ arg, args }) => call(helperOf(unit, name), ...args.map((_, at) => arg(at)));
}

/** In assembly, which no flag can rearrange or fuse. */
export function floatOperations(unit: SimdUnit): InstructionSet["operations"] {
  return {
    fadd: byHelper(unit, "fadd"),
    fmul: byHelper(unit, "fmul"),
    fdiv: byHelper(unit, "fdiv"),
  };
}

/** `load` and `store` serve registers of one part. */
export function inCpp(
  unit: SimdUnit,
  registerType: string,
): Omit<InstructionSet, "operations" | "exchange" | "deal" | "interleave"> {
  return {
    unit,
    needsDefaultFloats: ["fadd", "fmul", "fdiv", "unordered", "toHalf", "fromHalf"],
    // A short search lets the processor fetch the next values while it encodes these.
    batch: { quantize: 256, dequantize: 1024 },

    variable: spell,
    define: (name, value) => `const ${registerType} ${spell(name)} = ${value};`,
    constant: (bits, lanes) =>
      `${helperOf(unit, "lanes")}<${LANE_TYPES[bits]}>({${lanes.map(literal).join(", ")}})`,
    splat: (bits, value) => call(helperOf(unit, `splat${bits}`), literal(value)),
    broadcast: (from) =>
      call(
        helperOf(unit, "splat32"),
        typeof from === "string"
          ? spell(from)
          : call(`${refer("load")}<unsigned>`, address(from), 0),
      ),
    load: ([part], bytes) => call(`${helperOf(unit, "load")}<${bytes}>`, address(part!)),
    store: ([part], bytes, value) => [
      `${call(`${helperOf(unit, "store")}<${bytes}>`, address(part!), value)};`,
    ],
    prefetch: ({ pointer, offset }) => `${call(refer("prefetch"), spell(pointer), offset)};`,
    dealt: (words) => words,
  };
}
