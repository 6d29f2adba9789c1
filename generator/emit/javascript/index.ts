/** The files that a TypeScript source stands as in the chosen targets. */
import { posix } from "node:path";
import { MARKER, type EmitOptions } from "../../model/spec.ts";
import { formatTypeScript } from "../format.ts";

/** Node reads a `.js` file by the type of the nearest package. */
const AS_MODULES = `${JSON.stringify({ description: `${MARKER}. Do not edit.`, type: "module" }, null, 2)}\n`;

/** `path` is that of the TypeScript. What is in ts/ goes to js/ without its types; anything else stays in its folder. */
export async function scriptFiles(
  path: string,
  source: string,
  { targets, inCommonJs }: EmitOptions,
): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  if (targets.includes("ts") || !targets.includes("js")) files.set(path, source);
  if (!targets.includes("js")) return files;
  const { compile } = await import("./compile.ts");
  const place = path.replace(/^ts\//, "js/");
  for (const [name, text] of compile(place, source)) files.set(name, await formatTypeScript(text));
  return inCommonJs ? files.set(`${posix.dirname(place)}/package.json`, AS_MODULES) : files;
}
