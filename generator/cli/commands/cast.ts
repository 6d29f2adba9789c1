import { Command } from "commander";
import { ROUNDINGS, isStochastic, type Cast } from "../../model/conversion.ts";
import { BINARY64, hexCode } from "../../model/format.ts";
import { decode, encode, type ExactValue } from "../../reference/index.ts";
import { locate, thresholdAt } from "../../reference/round.ts";
import { quote } from "../../spec/problems.ts";
import { SPEC_FLAG, conversionsOf, definitionsFor } from "../arguments.ts";
import { commaList } from "../flags.ts";
import { difference, exactText, readValue, roundedText, shortText } from "../inspect/decimal.ts";
import { binaryCode } from "../inspect/facts.ts";
import { UsageError, table, type Terminal } from "../terminal.ts";

interface Flags {
  readonly to: string;
  readonly rounding?: string[];
  readonly overflow?: string;
  readonly outside?: string;
  readonly spec?: string[];
  readonly json?: boolean;
}

interface Outcome {
  readonly cast: Cast;
  readonly code: bigint;
  readonly result: ExactValue;
  /** The result less the input; absent unless both are finite. */
  readonly error: ExactValue | undefined;
  /** Given for stochastic rounding, which has up to two outcomes. */
  readonly probability: number | undefined;
}

const EXAMPLES = `
Examples:
  narrowcast cast 0.1 --to bf16
  narrowcast cast 464 465 -inf --to e4m3 --overflow ieee
  narrowcast cast 1/3 2^-10 0x1.8p3 --to f16 --rounding toward-zero --json`;

export function castCommand(terminal: Terminal): Command {
  return (
    new Command("cast")
      .description("show a value's code, result and error in each rounding")
      .argument("<value...>", "numbers, read exactly")
      .requiredOption("--to <format>", "the target format")
      .option("--rounding <list>", "show only these roundings", commaList)
      .option("--overflow <name>", "(default: ieee where the target has infinity, else saturate)")
      .option("--outside <name>", "for a sign or a zero that the target lacks (default: magnitude)")
      .option(...SPEC_FLAG)
      .option("--json", "print JSON")
      // Values such as -inf and -1/3 look like flags.
      .allowUnknownOption()
      .addHelpText("after", EXAMPLES)
      .action((inputs: string[], flags: Flags) => {
        const stray = inputs.find((input) => input.startsWith("--"));
        if (stray) throw new UsageError(`unknown option ${quote(stray)}`);
        const { to, rounding = ROUNDINGS, overflow, outside } = flags;
        // Typed text can be negative, zero, infinite or out of range, as an f64 can.
        const entry = { from: BINARY64.name, to, rounding, overflow, outside };
        const casts = conversionsOf(entry, definitionsFor(to, flags.spec).formats);
        const reports = inputs.map((input) => {
          const value = readValue(input);
          return [input, casts.flatMap((cast) => outcomesOf(value, cast))] as const;
        });
        if (flags.json) terminal.printJson(reports.map((report) => reportJson(...report)));
        else terminal.print(reports.map((report) => reportText(...report)).join("\n\n"));
      })
  );
}

function outcomesOf(value: ExactValue, cast: Cast): Outcome[] {
  const outcome = (code: bigint, probability?: number): Outcome => {
    const result = decode(cast.to, code);
    const areFinite = result.kind === "finite" && value.kind === "finite";
    const error = areFinite ? difference(result, value) : undefined;
    return { cast, code, result, error, probability };
  };
  if (!isStochastic(cast)) return [outcome(encode(cast.to, value, cast))];

  const draws = 2 ** cast.randomBits;
  const inward = encode(cast.to, value, cast, 0);
  const outward = encode(cast.to, value, cast, draws - 1);
  if (inward === outward || value.kind !== "finite") return [outcome(inward, 1)];
  const chance = thresholdAt(locate(cast.to, value), cast.randomBits) / draws;
  return [outcome(inward, chance), outcome(outward, 1 - chance)];
}

function reportJson(input: string, outcomes: readonly Outcome[]): object {
  const cast = outcomes[0]?.cast;
  const results = outcomes.map(({ cast, code, result, error, probability }) => ({
    rounding: cast.rounding,
    code: hexCode(cast.to, code),
    value: exactText(result),
    error: error ? roundedText(error, 17).text : null,
    probability,
  }));
  return { input, to: cast?.to.name, overflow: cast?.overflow, results };
}

function reportText(input: string, outcomes: readonly Outcome[]): string {
  const cast = outcomes[0]?.cast;
  const percent = (share: number): string => String(Number((100 * share).toPrecision(5)));
  const rows = outcomes.map(({ cast, code, result, error, probability = 1 }) => [
    probability < 1 ? `${cast.rounding}, ${percent(probability)}%` : cast.rounding,
    hexCode(cast.to, code),
    binaryCode(cast.to, code),
    shortText(result),
    error ? shortText(error, 6) : "",
  ]);
  const body = table([["rounding", "code", "bits", "result", "error"], ...rows], "  ");
  return `${input.trim()} to ${cast?.to.name} (overflow: ${cast?.overflow})\n${body}`;
}
