/** Far above real use: they turn a runaway spec into a quick refusal. docs/spec.md lists them. */
export const LIMITS = {
  fileBytes: 2 * 2 ** 20,
  nesting: 32,
  /** Values that a file's YAML aliases may expand to, in all. */
  aliasedValues: 200_000,
  /** In one run, after lists are multiplied out. */
  conversions: 10_000,
  /** In one run. */
  blocks: 2000,
  nameLength: 100,
  problems: 200,
  /** In characters. */
  expression: 1000,
  /** Of one block format, with each field counted once. */
  terms: 1000,
  termDepth: 100,
  /** Params, tensors, tables and fields of one block format. */
  formulaNames: 256,
  recordValues: 1024,
  recordBytes: 4096,
  /** WebGPU promises eight buffers, and the values take one. */
  tensors: 7,
  dimensions: 4,
  /** In all the tables of one block format. */
  tableEntries: 65_536,
} as const;
