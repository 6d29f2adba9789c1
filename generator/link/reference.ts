/**
 * Code names a declaration by a reference, as an object file does by a relocation. The linker
 * learns what code uses from these alone, and puts the final name in each one's place.
 */

// Characters for private use, which no name or text from a spec can hold.
const [OPEN, CLOSE] = ["\ue000", "\ue001"];
const REFERENCE = new RegExp(`${OPEN}([^${CLOSE}]*)${CLOSE}`, "g");

export function refer(key: string): string {
  return OPEN + key + CLOSE;
}

export function referencesIn(code: string): string[] {
  return Array.from(code.matchAll(REFERENCE), ([, key]) => key!);
}

export function relocate(code: string, nameOf: (key: string) => string): string {
  return code.replace(REFERENCE, (_, key: string) => nameOf(key));
}
