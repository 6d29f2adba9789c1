/** Generates the given spec in this process, and prints what that took. */
import { readFileSync } from "node:fs";
import { generate } from "../../generator/index.ts";

const path = process.argv[2]!;
const files = await generate([{ path, text: readFileSync(path, "utf8") }]);
const bytes = [...files.values()].reduce((sum, content) => sum + content.length, 0);
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
const seconds = Math.min(performance.now() / 1e3, (userCPUTime + systemCPUTime) / 1e6);
console.log(JSON.stringify({ seconds, memory: maxRSS * 1024, bytes }));
