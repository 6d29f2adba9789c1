/**
 * Completes the record of a release from a built checkout of it: `tsx record.ts RECORD CHECKOUT`.
 * RECORD holds specs/own and programs; the rest comes from the release itself.
 */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { run } from "../../templates/golden/support/programs.ts";
import { readFlags } from "./commands.ts";
import { PROGRAMS } from "./programs.ts";
import { readSymbols } from "./symbols.ts";

const [record, checkout] = process.argv.slice(2).map((path) => resolve(path));
const project = fs.mkdtempSync(join(tmpdir(), "narrowcast-release-"));
const narrowcast = async (...args) =>
  (
    await run(process.execPath, [join(checkout, "dist/cli/main.js"), ...args], { cwd: project })
  ).toString();
const save = (name, data) =>
  fs.writeFileSync(join(record, name), `${JSON.stringify(data, null, 1)}\n`);

for (const name of fs
  .readdirSync(join(checkout, "specs"))
  .filter((each) => each.endsWith(".yaml"))) {
  fs.cpSync(join(checkout, "specs", name), join(record, "specs/shipped", name));
}
fs.cpSync(join(record, "specs"), join(project, "specs"), { recursive: true });
fs.writeFileSync(join(project, "package.json"), '{ "type": "module" }');
await narrowcast("generate", "specs/own", "--out", "out");
fs.cpSync(join(project, "out/manifest.json"), join(record, "manifest.json"));
await narrowcast("generate", "specs/shipped", "--out", "out", "--no-tests");

save("symbols.json", {
  library: Object.keys(await import(join(checkout, "dist/index.js"))),
  flags: await readFlags((args) => narrowcast(...args, "--help")),
  generated: readSymbols(join(project, "out")),
});
const results = {};
for (const [title, [, runProgram]] of Object.entries(PROGRAMS))
  results[title] = await runProgram(record, project);
save("results.json", results);
fs.rmSync(project, { recursive: true });
// Dawn would keep the process alive.
process.exit();
