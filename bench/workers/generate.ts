/** Generates the given spec in this process, and prints what that took. */
import { readFileSync } from "node:fs";
import { generate } from "../../generator/index.ts";

const path = process.argv[2]!;
const files = await generate([{ path, text: readFileSync(path, "utf8") }]);
const bytes = [...files.values()].reduce((sum, content) => sum + content.length, 0);
const { maxRSS } = process.resourceUsage();
const seconds = performance.now() / 1e3;
console.log(JSON.stringify({ seconds, memory: maxRSS * 1024, bytes }));
