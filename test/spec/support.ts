import { SpecError, loadSpecs } from "../../generator/spec/index.ts";

export function conversionsIn(text, path = "test.yaml") {
  return loadSpecs([{ path, text }])[0].conversions;
}

/** The conversions of one entry, given as the inside of a flow mapping. */
export function expand(entry, formats = "") {
  return conversionsIn(`formats: { ${formats} }\nconversions: [{ ${entry} }]`);
}

export function refusal(load) {
  try {
    load();
  } catch (error) {
    if (error instanceof SpecError) return error;
    throw error;
  }
  throw new Error("the spec was accepted");
}
