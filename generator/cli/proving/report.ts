/** Words for the outcome of proofs. */
import { asksFor, isStochastic } from "../../model/conversion.ts";
import { codeBits, hexCode, type Format } from "../../model/format.ts";
import type { Spec } from "../../model/spec.ts";
import type { Counterexample, Verdict } from "../../proof/prove.ts";
import { decode } from "../../reference/index.ts";
import { printable } from "../../spec/problems.ts";
import { shortText } from "../inspect/decimal.ts";
import { plural, table } from "../terminal.ts";
import { KINDS, type Claim } from "./claims.ts";

export function notProvedText(title: string, reason: string): string {
  return `not proved: ${printable(title)}\n  ${printable(reason)}`;
}

export function counterexampleText({ title, conversion }: Claim, example: Counterexample): string {
  const { from, to } = conversion;
  const { code, random, actual, expected, fault } = example;
  const valueOf = (format: Format, bits: bigint): string => shortText(decode(format, bits));
  const resultRow = (label: string, bits: bigint): string[] => {
    const isCode = bits === BigInt.asUintN(codeBits(to), bits);
    return [label, signedHex(to, bits), isCode ? valueOf(to, bits) : `not a code of ${to.name}`];
  };
  const rows = [
    ["input", signedHex(from, code), valueOf(from, code)],
    ...(isStochastic(conversion) ? [["random", signedHex(undefined, random)]] : []),
    ...(actual === undefined ? [] : [resultRow("gives", actual)]),
    resultRow("right", expected),
  ];
  const lines = [`wrong: ${printable(title)}`, table(rows, "  ")];
  return [...lines, ...(fault ? [`  ${printable(fault)}`] : [])].join("\n");
}

function signedHex(format: Format | undefined, bits: bigint): string {
  if (bits < 0n) return `-${signedHex(format, -bits)}`;
  return format ? hexCode(format, bits) : `0x${bits.toString(16)}`;
}

export function summaryText(verdicts: ReadonlyMap<Claim, Verdict>): string {
  const rows = KINDS.flatMap((kind) => {
    const ofKind = [...verdicts].filter(([claim]) => claim.kind === kind);
    const proved = ofKind.flatMap(([, verdict]) => (verdict.kind === "proved" ? [verdict] : []));
    const cached = proved.filter(({ wasCached }) => wasCached).length;
    const note = cached > 0 ? ` (${cached} from the cache)` : "";
    return ofKind.length > 0 ? [`${proved.length} of ${plural(ofKind.length, kind)}${note}`] : [];
  });
  return rows.map((row) => `Proved ${row}.`).join("\n");
}

/** What a reader of the summary might wrongly take for proved. */
export function limitsText(specs: readonly Spec[]): string {
  const lines: string[] = [];
  if (specs.some(({ types }) => types.length > 0)) {
    lines.push("Of types, only the conversions have proofs.");
  }
  if (specs.some(({ blocks }) => blocks.length > 0)) lines.push("Blocks have no proofs.");
  if (specs.some(({ conversions }) => conversions.some(({ scaled }) => scaled))) {
    lines.push("Scaled forms have no proofs.");
  }
  if (specs.some(({ conversions }) => conversions.some((each) => !asksFor(each, "scalar")))) {
    lines.push(
      'TypeScript is proved through the scalar form, which "only" leaves out of some conversions.',
    );
  }
  return lines.join("\n");
}
