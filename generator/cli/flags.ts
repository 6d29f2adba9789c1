/** Parsers for flags that may be repeated. */

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** Each also takes `a,b`. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(/[,\s]+/).filter(Boolean)];
}
