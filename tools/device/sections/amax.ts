/** Describes a search for the largest magnitude to program/amax.cu. */

/** In `callee`, `$` stands where the kernel's name has `_launch`. */
export function amaxSubject(name: string, callee: string, type: string): string {
  const spell = (end: string): string => `narrowcast::${callee.replace("$", end)}`;
  const args = `reinterpret_cast<const ${type}*>(src), count`;
  return `const bool ${name}_added = add_amax({"${name}", sizeof(${type}),
    [](const u8* src, u64 count) { return ${spell("")}(${args}); },
    [](const u8* src, u64 count, float* result) { return ${spell("_launch")}(${args}, result, nullptr); }});
`;
}
