/** What is tested of a conversion. */
import { readColumns } from "../columns.ts";
import { has, type Named, type Side } from "../suite.ts";

/** Inputs with their right results. */
export interface Cases {
  readonly inputs: BigUint64Array;
  /** Under stochastic rounding, the results for random numbers below the threshold. */
  readonly results: BigUint64Array;
  readonly stochastic?: {
    readonly thresholds: BigUint64Array;
    /** The results for random numbers from the threshold on. */
    readonly raised: BigUint64Array;
    /** Random numbers to try in place of those just below the thresholds. */
    readonly randoms?: readonly number[];
  };
}

export interface Conversion extends Named {
  readonly from: Side;
  readonly to: Side;
  readonly widths: readonly number[];
  /** Present when rounding is stochastic. */
  readonly randomBits?: number;
  /** Whether long TypeScript arrays must go through WebAssembly. */
  readonly wasm?: boolean;
}

export interface Subject extends Conversion {
  readonly cases: () => Cases;
  /** Array lengths to try besides the usual ones. */
  readonly lengths?: readonly number[];
}

export function widthsOf(conversion: Conversion): readonly number[] {
  return has(conversion, "vector") ? conversion.widths : [];
}

export function withVectors<Facts extends Conversion>(
  file: URL,
  conversions: readonly Facts[],
): (Facts & Subject)[] {
  const { column, unsound } = readColumns(file);
  const casesOf = (name: string): Cases => {
    const [inputs, results, thresholds, raised] = ["inputs", "results", "thresholds", "raised"].map(
      (heading) => column(`${name} ${heading}`),
    );
    if (!inputs?.length || inputs.length !== results?.length) throw unsound(name);
    return { inputs, results, ...(thresholds && raised && { stochastic: { thresholds, raised } }) };
  };
  return conversions.map((each) => ({ ...each, cases: () => casesOf(each.name) }));
}
