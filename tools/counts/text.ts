/** The counts that can be read off generated files. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { generate } from "../../generator/index.ts";
import type { Count } from "./table.ts";

const CODE_FOLDERS = ["ts", "webgpu", "wgsl", "cuda"];

/** What the smallest requests bring, support code and all. */
const SMALL_SPECS = {
  "one-conversion": "conversions: [{ from: f32, to: e4m3 }]",
  "one-type": "types: [{ format: e4m3 }]",
  "one-block": "blocks: [gguf_q4_0]",
};

export function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) =>
    join(folder, name),
  );
  return paths.filter((path) => statSync(path).isFile()).sort();
}

export async function sizes(generated: string): Promise<Count[]> {
  const counts = CODE_FOLDERS.flatMap((folder) =>
    filesIn(join(generated, folder)).map((path): Count => [
      `${folder}/${basename(path)}`,
      "bytes",
      statSync(path).size,
    ]),
  );
  for (const [stem, text] of Object.entries(SMALL_SPECS)) {
    const files = [...(await generate([{ path: `${stem}.yaml`, text }]))];
    for (const folder of [...CODE_FOLDERS, "test"]) {
      const texts = files
        .filter(([path]) => path.startsWith(`${folder}/`))
        .map(([, content]) => content);
      if (texts.length > 0)
        counts.push([`${stem}/${folder}`, "bytes", Buffer.byteLength(texts.join(""))]);
    }
  }
  return counts;
}

/** The SIMD instructions of each module. */
export function wasmInstructions(generated: string): Count[] {
  return filesIn(join(generated, "wat")).map((path) => {
    const instructions = readFileSync(path, "utf8").match(/\((?:v128\.(?!const)|[if]\d+x\d+\.)/g);
    return [`${basename(path, ".wat")}.wat`, "wasm", instructions?.length ?? 0];
  });
}

const OPERATION =
  /<<|>>|[<>=!]=|&&|\|\||\s[-+*/%&|^<>]\s|[!~]|\b(?:min|max|select|countLeadingZeros)\(/g;

/** Operators and built-in calls, with those of every function called. A loop's body counts once. */
export function wgslOperations(generated: string, isCounted: (name: string) => boolean): Count[] {
  const text = filesIn(join(generated, "wgsl"))
    .map((path) => readFileSync(path, "utf8"))
    .join("");
  const functions = text.replace(/\/\/.*/g, "").matchAll(/^fn (\w+)[^{]*\{([^]*?)^\}/gm);
  const bodies = new Map([...functions].map(([, name, body]) => [name!, body!]));
  const operationsOf = (name: string): number => {
    const body = bodies.get(name) ?? "";
    const callees = body.match(/\w+(?=\()/g) ?? [];
    return callees.reduce(
      (sum, callee) => sum + operationsOf(callee),
      body.match(OPERATION)?.length ?? 0,
    );
  };
  return [...bodies.keys()].filter(isCounted).map((name) => [name, "wgsl", operationsOf(name)]);
}

/** Conversions between integers and floats count too, and an operation on four lanes counts four times. */
export function operationsOfReader(text: string): number {
  const vectors = new Set<string>();
  const statements = text.replace(/\/\/.*/g, "").split(/[;{}]/);
  return statements.reduce((sum, statement) => {
    const [, name, value = ""] = /^\s*(?:let (\w+) =|return)([^]*)/.exec(statement) ?? [];
    const isVector = value.match(/\w+/g)?.some((word) => word === "vec4" || vectors.has(word));
    if (name && isVector) vectors.add(name);
    const conversions = value.match(/(?<!bitcast<)\b(?:vec4<f32>|f32)\(/g)?.length ?? 0;
    return sum + ((value.match(OPERATION)?.length ?? 0) + conversions) * (isVector ? 4 : 1);
  }, 0);
}

/** Those of one call, for the record formats whose reader calls no helper but its loads. */
export function readerOperations(generated: string): Count[] {
  const counts = filesIn(join(generated, "readers")).flatMap((path): Count[] => {
    const text = readFileSync(path, "utf8");
    const isAlone = text.match(/^fn \w+/gm)!.every((name) => /_(x32|word)$/.test(name));
    return isAlone
      ? [[`${basename(path, ".wgsl")}_read_x32`, "wgsl", operationsOfReader(text)]]
      : [];
  });
  return [...new Map(counts.map((count) => [count[0], count])).values()];
}
