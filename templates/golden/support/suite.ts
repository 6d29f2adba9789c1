/** The protocol of every golden test: a runner has backends, and each checks a suite's subjects. */

export const TARGETS = ["ts", "js", "wgsl", "cuda"] as const;
export type Target = (typeof TARGETS)[number];

export type Unit = "f32" | "f64" | `${"i" | "u"}${8 | 16 | 32 | 64}`;

/** How codes lie in an array. */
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
  readonly isF16?: boolean;
}

/** An entry of a spec. */
export interface Named {
  readonly name: string;
  /** For the test's title, where the name says too little. */
  readonly title?: string;
  /** The forms that exist, if not all do. */
  readonly only?: readonly string[];
}

export function has({ only }: Named, ...forms: readonly string[]): boolean {
  return forms.some((form) => only?.includes(form) ?? true);
}

/** The files generated from one spec. */
export interface Files {
  /** The folder that holds ts/, js/, wgsl/ and cuda/. */
  readonly folder: string;
  readonly stem: string;
  readonly cudaNamespace: string;
  readonly wgslPrefix: string;
  /** Whether WGSL has its forms on `f16`. */
  readonly wgslF16?: boolean;
}

export interface Suite<Subject> extends Files {
  readonly subjects: readonly Subject[];
}

export interface Session<Subject> {
  /** Rejects with the first wrong result. */
  check(subject: Subject): Promise<void>;
  close?(): void;
}

export interface Backend<Subject, Opened = Session<Subject>> {
  /** How NARROWCAST_SKIP names it. */
  readonly name: string;
  readonly title: string;
  unavailable?(): string | undefined;
  /** False where the subject has no form that runs here. */
  covers?(subject: Subject): boolean;
  open(suite: Suite<Subject>): Promise<Opened>;
}

/** How one kind of subject is tested on one target. */
export interface Runner<Subject> {
  readonly target: Target;
  backends(): readonly Backend<Subject>[];
  /** Declares the tests that take the file as a whole. */
  testFile?(suite: Suite<Subject>): void;
}
