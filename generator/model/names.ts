/** Spellings of a snake_case name. */

export function camelCase(name: string): string {
  return name.replace(/_+(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function pascalCase(name: string): string {
  return camelCase(`_${name}`);
}

export function snakeCase(name: string): string {
  return name.replace(/(?<=[a-z0-9])[A-Z]/g, "_$&").toLowerCase();
}

/** What a kernel calls the variable for a name in a spec, which may have any case. */
export function variableName(name: string): string {
  return camelCase(snakeCase(name));
}

/** Unlike `snakeCase`, it keeps any two variables apart, such as `aBC` and `aBc`. */
export function snakeVariable(name: string): string {
  return name.replace(/[A-Z]/g, "_$&").toLowerCase();
}
