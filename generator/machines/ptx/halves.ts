/** Arithmetic and comparisons on f16 and bf16, one at a time or in pairs, as PTX spells them. */
import type { RegisterInstruction } from "./registers.ts";

export const HALF_OPERATIONS = ["add", "sub", "mul", "fma", "min", "max"] as const;
export type HalfOperation = (typeof HALF_OPERATIONS)[number];
export type Half = "f16" | "bf16";

/** Before sm_90, bf16 has only the fused operation. A constant operand makes the others of it. */
const AS_FUSED: Partial<Record<HalfOperation, { idle: string; operands: string }>> = {
  add: { idle: "3f80", operands: "%1, idle, %2" },
  sub: { idle: "bf80", operands: "%2, idle, %1" },
  mul: { idle: "8000", operands: "%1, %2, idle" },
};

/** Each rounds to nearest and gives the canonical NaN. `min` and `max` pass over a NaN, and put -0 below 0. */
export function halfInstruction(
  operation: HalfOperation,
  half: Half,
  lanes: 1 | 2,
): RegisterInstruction {
  const type = lanes === 2 ? `${half}x2` : half;
  const operands = operation === "fma" ? ["a", "b", "c"] : ["a", "b"];
  const rounds = operation !== "min" && operation !== "max";
  const places = operands.map((_, at) => `%${at + 1}`).join(", ");
  const assembly = `${operation}${rounds ? ".rn" : ""}.${type} %0, ${places};`;
  const own = { name: `${operation}_${type}`, operands, assembly };
  const fused = half === "bf16" && AS_FUSED[operation];
  if (!fused) return { ...own, level: half === "f16" && rounds ? 75 : 80 };
  const bits = `b${16 * lanes}`;
  return {
    ...own,
    level: 80,
    assembly: `{ .reg .${bits} idle; mov.${bits} idle, 0x${fused.idle.repeat(lanes)}; fma.rn.${type} %0, ${fused.operands}; }`,
    later: { level: 90, assembly },
  };
}

export const RELATIONS = { equal: "eq", less: "lt", less_equal: "le" } as const;
export type Relation = keyof typeof RELATIONS;

/** Gives 1 or 0. Written as PTX, it keeps subnormals whatever the compiler's flags. */
export function comparison(relation: Relation, type: Half | "f32"): RegisterInstruction {
  const testing = (as: string, operands: string, before = ""): string =>
    `{ .reg .pred holds; ${before}setp.${RELATIONS[relation]}.${as} holds, ${operands}; selp.u32 %0, 1, 0, holds; }`;
  const assembly = testing(type, "%1, %2");
  const own = {
    name: `setp_${RELATIONS[relation]}_${type}`,
    level: 75,
    operands: ["a", "b"],
  } as const;
  if (type !== "bf16") return { ...own, assembly };
  const asF32 = ".reg .b32 x, y; mov.b32 x, {0, %1}; mov.b32 y, {0, %2}; ";
  return { ...own, assembly: testing("f32", "x, y", asF32), later: { level: 90, assembly } };
}
