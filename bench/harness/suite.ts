/** What a file of bench/suites/ exports as `suite`. */

export interface Context {
  /** An empty scratch folder. */
  readonly folder: string;
  wantsCase(title: string): boolean;
  wantsContestant(name: string): boolean;
  log(message: string): void;
}

/** Markdown for the block of that name in docs/speed.md, or an `.svg` file beside it. */
export interface Figure {
  readonly name: string;
  readonly text: string;
}

/** Gives no figures when none of its cases is wanted. */
export type Suite = (context: Context) => Promise<Figure[]>;
