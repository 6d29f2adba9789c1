/** Deleted overloads, for calls that C++ would accept and that would do something else. */
import { refer } from "../../link/reference.ts";

/** With no deleted overload beside it, a function's type can be deduced from its name. */
export function unlessUnchecked(overloads: readonly string[]): string {
  return overloads.length > 0
    ? `#ifndef NARROWCAST_UNCHECKED_CALLS\n${overloads.join("")}#endif\n`
    : "";
}

/** `places` says which of the parameters are codes. */
export function refusingFractions(
  name: string,
  types: readonly string[],
  places: readonly number[],
): string[] {
  return places.map(
    (place) =>
      `template <typename T> ${refer("a_code_must_be_an_integer")}<T> ${name}(${types.with(place, "const T&").join(", ")}) = delete;\n`,
  );
}

export function takesCodes(
  name: string,
  types: readonly string[],
  places: readonly number[],
): string {
  return unlessUnchecked(refusingFractions(name, types, places));
}

export function takesCountThenScale(name: string, arrays: number): string {
  const types = ["A", "B", "C"].slice(0, arrays);
  const parameters = [...types, "Count", "Scale"];
  return unlessUnchecked([
    `template <${parameters.map((type) => `typename ${type}`).join(", ")}, typename... Rest>
${refer("the_count_comes_before_the_scale")}<Count, Scale> ${name}(${parameters.map((type) => `const ${type}&`).join(", ")}, const Rest&...) = delete;\n`,
  ]);
}
