/** Which specs of a run use the formats and blocks of which. */

export class Loans {
  /** The path of the spec whose entries are being read. */
  borrower = "";
  readonly #lenders = new Map<string, Set<string>>();

  note(lender: string): void {
    const known = this.#lenders.get(this.borrower) ?? new Set();
    this.#lenders.set(this.borrower, known.add(lender));
  }

  /** All that it cannot be read without, its lenders' lenders too. */
  lendersOf(path: string): Set<string> {
    const needed = new Set([path]);
    for (const each of needed) this.#lenders.get(each)?.forEach((lender) => needed.add(lender));
    needed.delete(path);
    return needed;
  }
}
