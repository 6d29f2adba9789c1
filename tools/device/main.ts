/** `npm run device`: writes a folder that tests and times the CUDA output on a GPU machine. */
import { Command } from "commander";
import { DEFAULT_SPECS, findSpecs, readSource } from "../../generator/cli/sources.ts";
import { UsageError } from "../../generator/cli/terminal.ts";
import { SpecError } from "../../generator/index.ts";
import { deviceFolder } from "./folder.ts";
import { instructionProbes } from "./probes.ts";
import { checkDestination, writeFolder } from "./write.ts";

const program = new Command("npm run device --")
  .description("Writes a folder that needs only nvcc and a shell to test and time CUDA on a GPU.")
  .argument("[SPEC...]", "spec files or folders", [DEFAULT_SPECS])
  .option("--out <dir>", "where to write it", "build/device")
  .option("--instructions", "add a conversion for every instruction in the hardware table")
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

try {
  const { out, instructions } = program.opts<{ out: string; instructions?: boolean }>();
  checkDestination(out);
  const sources = findSpecs(program.processedArgs[0] as string[], out).files.map(readSource);
  const probes = instructions ? instructionProbes() : [];
  // The peers are written for the shipped formats.
  writeFolder(out, await deviceFolder(sources, probes, program.args.length === 0));
  console.log(`Copy ${out} to a machine with a GPU and run: sh run.sh`);
} catch (error) {
  if (!(error instanceof UsageError || error instanceof SpecError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
