/** Measures generated/, and holds it to bench/counts.txt. docs/speed.md says what is counted. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { ownRoot } from "../../generator/package/root.ts";
import type { Manifest } from "../../generator/spec/manifest.ts";
import { avx2Instructions, Headers, sassInstructions, toolchain } from "./compiled.ts";
import { loopInstructions } from "./loops.ts";
import { differences, parseTable, printTable, type Table } from "./table.ts";
import { misses, peerInstructions } from "./peers.ts";
import { readerOperations, sizes, wasmInstructions, wgslOperations } from "./text.ts";

const TABLE = join(ownRoot(), "bench/counts.txt");
const GENERATED = join(ownRoot(), "generated");

/** Of each section of a spec, the functions that stand for it. Other forms only wrap these. */
const COUNTED = {
  conversions: /_(bits|x\d+)$/,
  types: /_(add|mul|div|fma|max|less|from_f32_bits|as_f32_bits)$/,
  blocks: /_(decode_word|encode|multiplier)$/,
};

async function measure(scratch: string): Promise<Table> {
  const { specs } = JSON.parse(readFileSync(join(GENERATED, "manifest.json"), "utf8")) as Manifest;
  const namesIn = (section: keyof typeof COUNTED): string[] =>
    specs.flatMap((spec) =>
      spec[section].flatMap(({ symbols }) => [...(symbols.cuda ?? []), ...(symbols.wgsl ?? [])]),
    );
  const sections = Object.keys(COUNTED) as (keyof typeof COUNTED)[];
  const counted = new Set(
    sections.flatMap((section) => namesIn(section).filter((name) => COUNTED[section].test(name))),
  );
  const isCounted = (name: string): boolean => counted.has(name) && !/_x\d+_bits$/.test(name);
  const headers = new Headers(GENERATED, new Set(sections.flatMap(namesIn)));
  const slow = await Promise.all([
    avx2Instructions(headers, scratch),
    loopInstructions(headers, scratch),
    sassInstructions(headers, scratch, isCounted),
    sizes(GENERATED),
  ]);
  return {
    toolchain: await toolchain(),
    counts: [
      ...slow.flat(),
      ...(await peerInstructions(GENERATED, scratch)),
      ...readerOperations(GENERATED),
      ...wasmInstructions(GENERATED),
      ...wgslOperations(GENERATED, isCounted),
    ],
  };
}

const { record } = new Command("npm run counts --")
  .description("compare instruction counts and output sizes with bench/counts.txt")
  .option("--record", "write the table anew")
  .parse()
  .opts<{ record?: boolean }>();

const scratch = mkdtempSync(join(tmpdir(), "narrowcast-counts-"));
const measured = await measure(scratch).finally(() => rmSync(scratch, { recursive: true }));
const recorded = parseTable(readFileSync(TABLE, "utf8"));
const found = differences(recorded, measured);
console.log(
  found.length > 0 ? found.join("\n") : `All ${measured.counts.length} counts are as recorded.`,
);
const missed = misses(measured.counts);
if (missed.length > 0) {
  console.error(missed.join("\n"));
  process.exitCode = 1;
}
if (record) {
  writeFileSync(TABLE, printTable(measured));
} else if (found.length > 0) {
  if (recorded.toolchain !== measured.toolchain)
    console.error(`The table is for ${recorded.toolchain}, not ${measured.toolchain}.`);
  console.error("Mend what grew, or say why it must. Then run: npm run counts -- --record");
  process.exitCode = 1;
}
