/** A block format's WebAssembly module. Each kernel is SIMD where the format allows, and otherwise serial. */
import type { Dialect, Direction } from "../../kernels/frame.ts";
import { isFrameName } from "../../machines/frame.ts";
import { WASM } from "../../machines/wasm.ts";
import { hasForm, takesTensorScale, type Formula } from "../../model/formula/formula.ts";
import type { Spec } from "../../model/spec.ts";
import { WatModule } from "../../print/wat.ts";
import { serialKernel } from "../../schedule/serial.ts";
import { simdKernel } from "../../schedule/simd/index.ts";
import { simdAmax } from "../../schedule/simd/search.ts";
import { DIRECTIONS } from "../blocks/plan.ts";
import { render } from "../templates.ts";

const DIALECT: Dialect = {
  method: { strategy: "integer", multiplies: true },
  unit: 8,
  values: "memory",
  isReserved: isFrameName,
};

export interface BlockModule {
  readonly text: string;
  readonly scratchBytes: number;
  /** Each kernel takes a multiple of this many records. */
  readonly records: Partial<Record<Direction, number>>;
}

export function blockModule(
  spec: Pick<Spec, "fileName" | "advice">,
  formula: Formula,
): BlockModule {
  const module = new WatModule();
  const directions = DIRECTIONS.filter((direction) => hasForm(formula, direction));
  const records = directions.map((direction) => {
    const simd = simdKernel(formula, direction, DIALECT, WASM);
    module.add(direction, simd?.function ?? serialKernel(formula, direction, DIALECT), simd?.frame);
    return [direction, simd?.records ?? 1];
  });
  if (takesTensorScale(formula) && hasForm(formula, "quantize")) {
    const amax = simdAmax(DIALECT, WASM);
    module.add("amax", amax.function, amax.frame);
  }
  const { parts, scratchBytes } = module;
  return {
    text: render("wasm/module", { spec, name: formula.name, parts, scratchBytes }),
    scratchBytes,
    records: Object.fromEntries(records),
  };
}
