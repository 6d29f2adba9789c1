/** What the test runners in templates/golden/support are told about a conversion. */
import { isStochastic, type Cast, type Conversion } from "../../model/conversion.ts";
import { BINARY16, sameEncoding, type Format } from "../../model/format.ts";
import { storageOf, type MachineType, type Packing } from "../../model/storage.ts";
import { referenceCast, stochasticThreshold } from "../../reference/index.ts";

export interface SideFacts {
  readonly bits: number;
  readonly stride: number;
  readonly unit: MachineType;
  readonly native?: boolean;
  readonly highFirst?: boolean;
  readonly padding?: number;
  readonly isF16?: boolean;
}

export interface ConversionFacts {
  readonly name: string;
  readonly from: SideFacts;
  readonly to: SideFacts;
  readonly widths: readonly number[];
  readonly randomBits?: number;
  readonly wasm?: boolean;
  readonly only?: readonly string[];
}

export interface Cases {
  readonly inputs: BigUint64Array;
  readonly results: BigUint64Array;
  readonly stochastic?: { readonly thresholds: BigUint64Array; readonly raised: BigUint64Array };
}

export function factsOf(conversion: Conversion, wasm: boolean): ConversionFacts {
  const { name, from, to, packing, widths, randomBits, only } = conversion;
  return {
    name,
    from: sideFacts(from, packing.from),
    to: sideFacts(to, packing.to),
    widths,
    ...(isStochastic(conversion) && { randomBits }),
    ...(wasm && { wasm }),
    ...(only && { only }),
  };
}

/** A stochastic input has two results and a threshold between them, which covers every seed. */
export function casesFor(cast: Cast, inputs: BigUint64Array): Cases {
  const results = inputs.map((code) => referenceCast(cast, code));
  if (!isStochastic(cast)) return { inputs, results };
  const thresholds = inputs.map((code) => BigInt(stochasticThreshold(cast, code)));
  const raised = inputs.map((code) => referenceCast(cast, code, 2 ** cast.randomBits - 1));
  return { inputs, results, stochastic: { thresholds, raised } };
}

export function sideFacts(format: Format, packing: Packing): SideFacts {
  const storage = storageOf(format, packing);
  return {
    bits: storage.codeBits,
    stride: storage.storedBits,
    unit: storage.unitType,
    ...(storage.isNative && { native: true }),
    ...(storage.highFirst && { highFirst: true }),
    ...(format.kind === "float" && format.paddingBits > 0 && { padding: format.paddingBits }),
    ...(sameEncoding(format, BINARY16) && { isF16: true }),
  };
}
