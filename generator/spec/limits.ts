/** Far above real use: they turn a runaway spec into a quick refusal. docs/spec.md lists them. */
export const LIMITS = {
  fileBytes: 2 * 2 ** 20,
  nesting: 32,
  /** Values that a file's YAML aliases may expand to, in all. */
  aliasedValues: 200_000,
  /** In one run, after lists are multiplied out. */
  conversions: 10_000,
  nameLength: 100,
  problems: 200,
} as const;
