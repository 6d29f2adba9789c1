/** A block format's steps on AVX2 registers, for the loops of templates/blocks/cuda-avx2.hbs. */
import { magnitudeProgram } from "../../algorithms/binary32.ts";
import { factorLanes, planesOf, scaleLanes } from "../../algorithms/blocks/lanes.ts";
import type { Block } from "../../model/block.ts";
import { Avx2Frame } from "../../print/avx2.ts";
import { printLanes, registersOf, type Lanes } from "../../print/simd.ts";
import { times } from "../plan.ts";
import { render } from "../templates.ts";
import { decodeGroup, encodeGroup, wordLanes } from "./simd.ts";

/** A register must not hold values of two blocks. */
const REGISTER_LANES = 8;

/** Longer steps would swamp the header, and gain little on the portable loop. */
const MOST_STATEMENTS = 400;

function bodyOf(build: (frame: Avx2Frame) => void): string[] {
  const frame = new Avx2Frame();
  build(frame);
  return [...frame.constants, ...frame.statements];
}

function assign(frame: Avx2Frame, target: string, lanes: Lanes, register = 0): void {
  const value = lanes.vector(register);
  frame.statements.push(`${target} = ${value};`);
}

/** The magnitudes of the f32 values in the register `bits`. */
export function avx2Magnitudes(): string {
  return printLanes(magnitudeProgram(), new Avx2Frame(), [wordLanes(() => "bits")], 32)[0]!.vector(
    0,
  );
}

/** Empty where the format has no AVX2 path. */
export function avx2Steps(block: Block): string {
  const planes = times(planesOf(block), (plane) => plane);
  if ((block.size / planes.length) % REGISTER_LANES !== 0) return "";
  const registers = (array: string): Lanes => wordLanes((at) => `${array}[${at}]`);
  const steps = {
    scale: bodyOf((frame) => {
      const inputs = [wordLanes(() => "extremes"), frame.uniform("tensorScale")];
      const [scale, multiplier] = printLanes(scaleLanes(block, frame.unit), frame, inputs, 32);
      assign(frame, "scales", scale!);
      assign(frame, "multipliers", multiplier!);
    }),
    encode: bodyOf((frame) =>
      encodeGroup(frame, block, {
        multiplier: registers("group.scaling"),
        distance: registers("group.distances"),
        values: (plane) => registers(`group.values[${plane}]`),
      }),
    ),
    factor: bodyOf((frame) => {
      const inputs = [wordLanes(() => "scales"), frame.uniform("tensorScale")];
      assign(frame, "factors", printLanes(factorLanes(block, frame.unit), frame, inputs, 32)[0]!);
    }),
    decode: bodyOf((frame) => {
      decodeGroup(frame, block, registers("group.scaling"), planes).forEach((values, plane) =>
        times(registersOf(values), (at) =>
          assign(frame, `group.values[${plane}][${at}]`, values, at),
        ),
      );
    }),
  };
  if (Object.values(steps).flat().length > MOST_STATEMENTS) return "";
  return render("blocks/cuda-avx2-steps", { name: block.name, ...steps });
}
