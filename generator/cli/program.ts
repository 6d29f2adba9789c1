/** The command line. Each command is one file in commands/, listed here. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { ownRoot } from "../package/root.ts";
import { addCommand } from "./commands/add.ts";
import { castCommand } from "./commands/cast.ts";
import { describeCommand } from "./commands/describe.ts";
import { generateCommand } from "./commands/generate.ts";
import { proveCommand } from "./commands/prove.ts";
import { schemaCommand } from "./commands/schema.ts";
import { EXIT, Terminal, type Streams } from "./terminal.ts";

const COMMANDS = [
  generateCommand,
  addCommand,
  proveCommand,
  describeCommand,
  castCommand,
  schemaCommand,
];

/** Gives the exit status. */
export async function runCommandLine(args: readonly string[], streams: Streams): Promise<number> {
  const terminal = new Terminal(streams);
  try {
    await buildProgram(terminal).parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.refused;
    terminal.report(error);
  }
  return terminal.status;
}

function buildProgram(terminal: Terminal): Command {
  const { version, description } = JSON.parse(
    readFileSync(join(ownRoot(), "package.json"), "utf8"),
  ) as { version: string; description: string };
  const program = new Command("narrowcast")
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({
      writeOut: (text) => terminal.streams.stdout.write(text),
      writeErr: (text) => terminal.streams.stderr.write(text),
    })
    .addHelpText(
      "after",
      `
Examples:
  narrowcast add f32:e4m3 --out src/vendor
  narrowcast describe e2m1
  narrowcast cast 0.1 --to bf16

Exit status: 0 done; 1 stale output or a failed proof; 2 bad spec or usage.`,
    );
  for (const command of COMMANDS) {
    program.addCommand(command(terminal).copyInheritedSettings(program));
  }
  return program;
}
