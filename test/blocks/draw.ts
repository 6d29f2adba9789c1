/** Random block formats, as specs would give them. */
import fc from "fast-check";
import { BLOCK_LAYOUTS, BLOCK_PACKINGS, SCALE_RULES } from "../../generator/model/block.ts";
import { ROUNDINGS } from "../../generator/model/conversion.ts";
import { NAN_ENCODINGS } from "../../generator/model/format.ts";
import { isShorthand } from "../../generator/model/formula/shorthand.ts";
import { builtInBlocks } from "../../generator/spec/built-in.ts";
import { loadSpecs, SpecError } from "../../generator/spec/index.ts";

const between = (min, max) => fc.noBias(fc.integer({ min, max }));
const rarely = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const float = fc.record({
  exponentBits: fc.oneof(between(0, 5), between(0, 9)),
  mantissaBits: between(0, 6),
  nanEncoding: fc.constantFrom(...NAN_ENCODINGS),
  signed: fc.constantFrom(true, true, false),
  hasZero: fc.constantFrom(true, true, false),
  paddingBits: fc.constantFrom(0, 0, 0, 1),
  bias: rarely(between(-20, 150)),
});
const integer = fc.record({
  integerBits: between(1, 16),
  signed: fc.constantFrom(true, true, false),
});

const draft = fc.record({
  element: fc.oneof(
    float,
    integer,
    fc.constantFrom("e2m1", "i4", "u4", "i2", "e4m3", "bf16", "f16"),
  ),
  scale: fc.oneof(fc.constant("ue8m0"), float, fc.constantFrom("ue4m3", "f16", "bf16", "f32")),
  size: fc.oneof(fc.constantFrom(8, 16, 32, 64, 128, 256), between(8, 256)),
  scaleRule: fc.constantFrom(...SCALE_RULES),
  rounding: fc.constantFrom(...ROUNDINGS),
  randomBits: between(1, 32),
  fractionBits: rarely(between(0, 8)),
  outside: fc.constantFrom("magnitude", "clamp"),
  negativeZero: fc.boolean(),
  layout: fc.constantFrom(...BLOCK_LAYOUTS),
  packing: fc.constantFrom(undefined, ...BLOCK_PACKINGS, "halves"),
});

function specOf(entry, name) {
  const own = ["element", "scale"].filter((key) => typeof entry[key] !== "string");
  return {
    formats: Object.fromEntries(own.map((key) => [`${name}_${key}`, entry[key]])),
    blocks: [
      {
        ...entry,
        ...Object.fromEntries(own.map((key) => [key, `${name}_${key}`])),
        ...(entry.scaleRule === "signed-max" && { rounding: "half-ulp-truncate" }),
        name,
      },
    ],
  };
}

/** The entry without its packing and fraction bits, if it is refused with them. */
function accepted(entry, name) {
  const plainer = [{}, { fractionBits: 0 }, { fractionBits: 0, packing: undefined }];
  for (const spec of plainer.map((changes) => specOf({ ...entry, ...changes }, name))) {
    try {
      return {
        spec,
        block: loadSpecs([{ path: "drawn.json", text: JSON.stringify(spec) }])[0].blocks[0],
      };
    } catch (error) {
      if (!(error instanceof SpecError)) throw error;
    }
  }
  return undefined;
}

export function drawBlocks(seed, count) {
  const drawn = [];
  for (const entry of fc.sample(draft, { seed, numRuns: count * 20 })) {
    const found = accepted(entry, `drawn${drawn.length}`);
    if (found) drawn.push(found);
    if (drawn.length === count) break;
  }
  const formats = Object.assign({}, ...drawn.map(({ spec }) => spec.formats));
  const text = JSON.stringify({ formats, blocks: drawn.flatMap(({ spec }) => spec.blocks) });
  return { text, blocks: drawn.map(({ block }) => block) };
}

/** The built-in formats that have a scale rule. */
export function builtInShorthands() {
  return Array.from(builtInBlocks().values(), ({ block }) => block).filter(isShorthand);
}
