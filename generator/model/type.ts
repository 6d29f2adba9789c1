/** A number type: a format with a policy, and what can be done with its codes. See docs/types.md. */
import { defaultCast, type Cast, type Conversion, type Policy } from "./conversion.ts";
import { BINARY32, BINARY64, type Format } from "./format.ts";
import type { MachineType, Packing } from "./storage.ts";

export interface NumberType extends Policy {
  /** In snake_case; every symbol derives from it. */
  readonly name: string;
  readonly format: Format;
  readonly packing: Packing;
  /** The names of those of its functions that gave way to another entry of the run. */
  readonly renamed?: Partial<Record<TypeOperation, string>>;
}

/** A code is one word in every target. */
export const MAX_TYPE_BITS = 32;

/** The numbers that a type converts from and to, in each target. */
export const MACHINES_BY_TARGET = {
  ts: ["f32", "f64"],
  wgsl: ["f32", "i32", "u32"],
  cuda: ["f32", "f64", "i64", "u64"],
} as const;

/** Only floats have the operations of `float`. Those of `arithmetic` round an exact result. */
type Domain = "any" | "float" | "arithmetic";

export interface Signature {
  readonly operands: 1 | 2 | 3;
  readonly result: "code" | "flag" | "field";
  readonly domain: Domain;
}

export const OPERATIONS = {
  is_nan: { operands: 1, result: "flag", domain: "float" },
  is_infinite: { operands: 1, result: "flag", domain: "float" },
  is_finite: { operands: 1, result: "flag", domain: "float" },
  is_normal: { operands: 1, result: "flag", domain: "float" },
  is_subnormal: { operands: 1, result: "flag", domain: "float" },
  is_zero: { operands: 1, result: "flag", domain: "any" },
  sign_field: { operands: 1, result: "field", domain: "any" },
  exponent_field: { operands: 1, result: "field", domain: "float" },
  mantissa_field: { operands: 1, result: "field", domain: "float" },
  next_up: { operands: 1, result: "code", domain: "any" },
  next_down: { operands: 1, result: "code", domain: "any" },
  neg: { operands: 1, result: "code", domain: "any" },
  abs: { operands: 1, result: "code", domain: "any" },
  copy_sign: { operands: 2, result: "code", domain: "float" },
  equal: { operands: 2, result: "flag", domain: "any" },
  less: { operands: 2, result: "flag", domain: "any" },
  less_equal: { operands: 2, result: "flag", domain: "any" },
  greater: { operands: 2, result: "flag", domain: "any" },
  greater_equal: { operands: 2, result: "flag", domain: "any" },
  min: { operands: 2, result: "code", domain: "any" },
  max: { operands: 2, result: "code", domain: "any" },
  add: { operands: 2, result: "code", domain: "arithmetic" },
  sub: { operands: 2, result: "code", domain: "arithmetic" },
  mul: { operands: 2, result: "code", domain: "arithmetic" },
  div: { operands: 2, result: "code", domain: "arithmetic" },
  fma: { operands: 3, result: "code", domain: "arithmetic" },
} as const satisfies Record<string, Signature>;

export type TypeOperation = keyof typeof OPERATIONS;

/** The operations of one domain. */
export type OperationOn<Wanted extends Domain> = {
  [Name in TypeOperation]: (typeof OPERATIONS)[Name]["domain"] extends Wanted ? Name : never;
}[TypeOperation];

export function isIn<Wanted extends Domain>(
  domain: Wanted,
  operation: TypeOperation,
): operation is OperationOn<Wanted> {
  return OPERATIONS[operation].domain === domain;
}

export function operationsOf(format: Format): TypeOperation[] {
  return (Object.keys(OPERATIONS) as TypeOperation[]).filter(
    (operation) => format.kind === "float" || !isIn("float", operation),
  );
}

/** In snake_case. */
export function functionName({ name, renamed }: NumberType, operation: TypeOperation): string {
  return renamed?.[operation] ?? `${name}_${operation}`;
}

function machineFormat(machine: MachineType): Format {
  if (machine.startsWith("f")) return machine === "f32" ? BINARY32 : BINARY64;
  const signed = machine.startsWith("i");
  return { kind: "integer", name: machine, bits: Number(machine.slice(1)), signed };
}

/** A machine number into the type, under the type's policy. */
export function conversionFrom(type: NumberType, machine: MachineType): Conversion {
  const { name, format, packing, rounding, randomBits, overflow, nan, outside } = type;
  return {
    rounding,
    randomBits,
    overflow,
    nan,
    outside,
    name: `${name}_from_${machine}`,
    from: machineFormat(machine),
    to: format,
    packing: { from: "padded", to: packing },
    widths: [],
  };
}

/**
 * The type as a machine number, truncated for an integer as a C cast is. The name says `as`, which
 * leaves `<format>_to_<format>` to the spec's own conversions.
 */
export function conversionAs(type: NumberType, machine: MachineType): Conversion {
  const to = machineFormat(machine);
  const rules: Partial<Cast> =
    to.kind === "integer"
      ? { rounding: "toward-zero" }
      : { nan: typeof type.nan === "string" ? type.nan : "keep-sign" };
  return {
    ...defaultCast(type.format, to),
    ...rules,
    name: `${type.name}_as_${machine}`,
    packing: { from: type.packing, to: "padded" },
    widths: [],
  };
}

export function conversionsOf(type: NumberType, machines: readonly MachineType[]): Conversion[] {
  return [conversionFrom, conversionAs].flatMap((conversion) =>
    machines.map((machine) => conversion(type, machine)),
  );
}
