import { Command } from "commander";
import { jsonSchema } from "../../spec/json-schema.ts";
import type { Terminal } from "../terminal.ts";

export function schemaCommand(terminal: Terminal): Command {
  return new Command("schema")
    .description("print the JSON Schema with which editors complete and check specs")
    .addHelpText("after", "\nExample:\n  narrowcast schema > spec.schema.json")
    .action(() => terminal.printJson(jsonSchema()));
}
