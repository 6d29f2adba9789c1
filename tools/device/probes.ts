/** Specs with a conversion for each instruction, which put the hardware table to the test. */
import { INSTRUCTIONS } from "../../generator/machines/ptx/table.ts";
import { builtInFormats, type Format, type SpecSource } from "../../generator/index.ts";
import { sameEncoding } from "../../generator/model/format.ts";

/** Small headers compile side by side. */
const PER_SPEC = 24;

export function instructionProbes(): SpecSource[] {
  const builtIn = [...builtInFormats().values()];
  const nameOf = (type: Format): string => builtIn.find((each) => sameEncoding(each, type))!.name;
  const entries = new Map(
    INSTRUCTIONS.map(({ from, to, rounding = "nearest-even", overflow }) => {
      const entry = { from: nameOf(from), to: nameOf(to), rounding, overflow };
      return [["probe", ...Object.values(entry)].join("_").replaceAll("-", "_"), entry];
    }),
  );
  // Three elements take the paired instruction and the single one.
  const conversions = [...entries].map(([name, entry]) => ({ name, ...entry, width: 3 }));
  return Array.from({ length: Math.ceil(conversions.length / PER_SPEC) }, (_, index) => ({
    path: `probes${index}.json`,
    text: JSON.stringify({ conversions: conversions.slice(index * PER_SPEC).slice(0, PER_SPEC) }),
  }));
}
