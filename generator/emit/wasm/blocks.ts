/** A block format's WebAssembly module. Each kernel is SIMD where the format allows, and otherwise serial. */
import type { Dialect, Direction } from "../../kernels/frame.ts";
import { isFrameName } from "../../machines/frame.ts";
import { WASM } from "../../machines/wasm.ts";
import { hasForm, isRecord, takesTensorScale, type Formula } from "../../model/formula/formula.ts";
import type { Spec } from "../../model/spec.ts";
import { WatModule } from "../../print/wat.ts";
import { serialKernel } from "../../schedule/serial.ts";
import { simdKernel } from "../../schedule/simd/index.ts";
import { simdAmax } from "../../schedule/simd/search.ts";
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

/** A matrix is quantised in plain JavaScript: its tiles need all of it at once. */
export function wasmDirections(formula: Formula): Direction[] {
  return (["quantize", "dequantize"] as const).filter(
    (direction) => hasForm(formula, direction) && (isRecord(formula) || direction === "dequantize"),
  );
}

export function blockModule(spec: Pick<Spec, "fileName">, formula: Formula): BlockModule {
  const module = new WatModule();
  const records = wasmDirections(formula).map((direction) => {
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
