import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_OUT } from "../../spec/output.ts";
import { asksForCode } from "../../spec/run.ts";
import { loadRun } from "../arguments.ts";
import { SPECS_ARGUMENT, specsOrDefault } from "../default-specs.ts";
import { destinationsOf, OUT_FLAG, USING_FLAG } from "../destinations.ts";
import type { ProveFlags } from "../proving/run.ts";
import { findSpecs } from "../sources.ts";
import { UsageError, type Terminal } from "../terminal.ts";

interface Flags extends ProveFlags {
  readonly out?: string;
  readonly using?: readonly string[];
}

/** Each job is a solver with memory of its own. */
const MAX_DEFAULT_JOBS = 8;
const DEFAULT_TIMEOUT_SECONDS = 300;

const EXAMPLES = `
Examples:
  narrowcast prove
  narrowcast prove fp8.yaml --out src/vendor`;

export function proveCommand(terminal: Terminal): Command {
  const jobs = new Option("--jobs <count>", "proofs to run at once")
    .argParser(positive(Number.isSafeInteger, "a whole number"))
    .default(
      Math.min(availableParallelism(), MAX_DEFAULT_JOBS),
      `cores, up to ${MAX_DEFAULT_JOBS}`,
    );
  return new Command("prove")
    .description("prove the generated conversions correct for every input")
    .argument(...SPECS_ARGUMENT)
    .option(...OUT_FLAG)
    .option(...USING_FLAG)
    .addOption(jobs)
    .option(
      "--timeout <seconds>",
      "processor time for one formula",
      positive(Number.isFinite, "a number"),
      DEFAULT_TIMEOUT_SECONDS,
    )
    .option("--no-cache", "neither read nor record earlier proofs")
    .addHelpText("after", EXAMPLES)
    .action(async (given: string[], { out, using, ...flags }: Flags) => {
      const paths = specsOrDefault(given, out);
      const { files } = findSpecs(paths, out ?? DEFAULT_OUT);
      const specs = destinationsOf(files, out, using).flatMap(({ outDir, sources }) =>
        loadRun(sources)
          .specs.filter(asksForCode)
          .map((spec) => ({ ...spec, outDir })),
      );
      if (specs.length === 0) {
        throw new UsageError(`there is nothing to prove: ${paths.join(", ")} has no conversions`);
      }
      // Loaded on demand: the other commands need neither the solver nor the TypeScript parser.
      const { proveOutput } = await import("../proving/run.ts");
      await proveOutput(specs, flags, terminal);
    });
}

function positive(isValid: (value: number) => boolean, what: string): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (isValid(value) && value > 0) return value;
    throw new InvalidArgumentError(`Give ${what} above 0.`);
  };
}
