/** The support blocks of code that scales: f32 arithmetic, and the search for the largest value. */
import { arithmeticProgram } from "../../algorithms/arithmetic.ts";
import { magnitudeProgram } from "../../algorithms/binary32.ts";
import { FLOAT_OPERATIONS } from "../../ir/node.ts";
import { defaultCast } from "../../model/conversion.ts";
import { BINARY32 } from "../../model/format.ts";
import type { EmitOptions } from "../../model/spec.ts";
import { printCuda } from "../../print/cuda.ts";
import { baseSupport, kernelSupport, supportBlock } from "./support.ts";

let bodies: object | undefined;

export function floatSupport(options: EmitOptions): string[] {
  bodies ??= {
    operations: Object.values(FLOAT_OPERATIONS).map((name) => ({
      name,
      body: printCuda(arithmeticProgram(name, BINARY32, defaultCast(BINARY32, BINARY32))),
    })),
    magnitude: printCuda(magnitudeProgram()),
    finiteMagnitude: printCuda(magnitudeProgram(true)),
  };
  return [baseSupport(options), supportBlock("cuda/float", options, bodies)];
}

export function amaxSupport(options: EmitOptions): string[] {
  return [...floatSupport(options), kernelSupport(options), supportBlock("cuda/amax", options)];
}
