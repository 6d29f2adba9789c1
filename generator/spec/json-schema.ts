/** The JSON Schema for editors, from the schemas that check specs. It has the plain spellings. */
import { z } from "zod";
import { blockSchema } from "./blocks.ts";
import { builtInLibrary, builtInTable } from "./built-in.ts";
import { conversionSchema } from "./conversions.ts";
import { floatSchema, integerSchema } from "./formats.ts";
import { outputSchema } from "./output.ts";
import { fileSchema } from "./sections.ts";
import { typeSchema } from "./types.ts";

export function jsonSchema(): object {
  const schema = fileSchema({
    output: outputSchema,
    format: z.union([floatSchema, integerSchema]),
    conversion: conversionSchema(builtInTable()),
    type: typeSchema(builtInTable()),
    block: blockSchema(builtInTable(), builtInLibrary().names()),
  });
  return z.toJSONSchema(schema.meta({ title: "narrowcast spec" }), {
    io: "input",
    target: "draft-7",
  });
}
