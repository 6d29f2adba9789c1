/** What is tested, and what tests it. */

export type Unit = "f32" | "f64" | `${"i" | "u"}${8 | 16 | 32 | 64}`;

/** How one side of a conversion lies in an array. */
export interface Side {
  /** The width of a code, padding included. */
  readonly bits: number;
  /** The distance from one element to the next. */
  readonly stride: number;
  /** The type of the array's entries. */
  readonly unit: Unit;
  /** Whether entries hold values rather than codes. */
  readonly native?: boolean;
  readonly highFirst?: boolean;
  readonly padding?: number;
}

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

export interface Conversion {
  readonly name: string;
  readonly from: Side;
  readonly to: Side;
  readonly widths: readonly number[];
  /** Present when rounding is stochastic. */
  readonly randomBits?: number;
  /** Whether long TypeScript arrays must go through WebAssembly. */
  readonly wasm?: boolean;
}

export interface Subject extends Conversion {
  /** For the test's title, where the name says too little. */
  readonly title?: string;
  readonly cases: () => Cases;
  /** Array lengths to try besides the usual ones. */
  readonly lengths?: readonly number[];
}

/** The files generated from one spec. */
export interface Files {
  /** The folder that holds ts/, wgsl/ and cuda/. */
  readonly folder: string;
  readonly stem: string;
  readonly cudaNamespace: string;
  readonly wgslPrefix: string;
}

export interface Suite extends Files {
  readonly subjects: readonly Subject[];
}

export interface Backend {
  /** How NARROWCAST_SKIP names it. */
  readonly name: string;
  readonly title: string;
  open(suite: Suite): Promise<Session>;
}

export interface Session {
  /** Rejects with the first wrong result. */
  check(subject: Subject): Promise<void>;
  close?(): void;
}
