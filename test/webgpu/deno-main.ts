/** Runs golden backends under Deno, and prints a line of JSON for each conversion. */
import { readFileSync } from "node:fs";
import { deserialize } from "node:v8";
import { ts as typescript } from "../../templates/golden/support/conversions/typescript.ts";
import { wgsl } from "../../templates/golden/support/conversions/wgsl.ts";

const [path, name] = process.argv.slice(2);
const backend = [...typescript.backends(), wgsl].find((each) => each.name === name);
// Otherwise the runner would turn to Dawn.
if (backend === wgsl && !(await navigator.gpu.requestAdapter())) {
  throw new Error("Deno finds no WebGPU adapter.");
}

const stored = deserialize(readFileSync(path));
const subjects = stored.subjects.map((subject) => ({ ...subject, cases: () => subject.cases }));
const session = await backend.open({ ...stored, subjects });
for (const subject of subjects) {
  const error = await session.check(subject).catch((thrown) => thrown.message);
  console.log(JSON.stringify({ name: subject.name, error }));
}
