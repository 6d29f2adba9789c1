/** What a file of bench/suites/ exports as `suite`. */

export interface Context {
  /** An empty scratch folder. */
  readonly folder: string;
  /** The command's words, other than the names of suites. */
  readonly words: readonly string[];
  wantsCase(title: string): boolean;
  wantsContestant(name: string): boolean;
  log(message: string): void;
}

export interface Figure {
  /** Its block in docs/speed.md, or an `.svg` file beside that. Without one it is only printed. */
  readonly name?: string;
  readonly text: string;
}

/** Gives no figures when none of its cases is wanted. */
export type Suite = (context: Context) => Promise<Figure[]>;
