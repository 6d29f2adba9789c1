/** SMT-LIB expressions, and the script that asks whether one can be true. */

export interface Term {
  /** The width of a bit vector; 0 for a Boolean. */
  readonly width: number;
  /** A literal, a variable's name, or an expression in which `$0`, `$1`, ... stand for `args`. */
  readonly text: string;
  readonly args: readonly Term[];
  readonly isVariable?: boolean;
}

export function term(width: number, text: string, ...args: Term[]): Term {
  return { width, text, args };
}

/** Equal expressions are written once and numbered in order, so equal formulas give equal text. */
export function script(assertion: Term): string {
  const lines: string[] = [];
  const names = new Map<Term, string>();
  const namesByText = new Map<string, string>();

  const define = ({ width, text, args, isVariable }: Term): string => {
    if (args.length === 0 && !isVariable) return text;
    const operands = args.map(nameOf);
    const body = text.replace(/\$(\d)/g, (_, index: string) => operands[Number(index)]!);
    if (!namesByText.has(body)) {
      const name = isVariable ? body : `t${lines.length}`;
      const sort = width === 0 ? "Bool" : `(_ BitVec ${width})`;
      lines.push(
        isVariable ? `(declare-const ${name} ${sort})` : `(define-fun ${name} () ${sort} ${body})`,
      );
      namesByText.set(body, name);
    }
    return namesByText.get(body)!;
  };
  const nameOf = (node: Term): string => {
    if (!names.has(node)) names.set(node, define(node));
    return names.get(node)!;
  };

  const root = nameOf(assertion);
  return [...lines, `(assert ${root})`].join("\n");
}
