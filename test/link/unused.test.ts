// An output holds nothing that its public names do not need.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { read, ROOT } from "../cli/support.ts";
import { KINDS, unusedIn } from "./unused.ts";

const GENERATED = join(ROOT, "generated");
const { specs } = JSON.parse(read(join(GENERATED, "manifest.json")));
const isOutput = (path: string): boolean => KINDS.includes(path.split("/")[0]!);

describe("the shipped files", () => {
  for (const spec of specs) {
    test.for<string>(spec.files.filter(isOutput))("%s has nothing unused", (path) => {
      expect(unusedIn(path, read(join(GENERATED, path)), spec)).toEqual([]);
    });
  }
});

describe("a planted declaration is found", () => {
  const spec = specs.find(({ stem }) => stem === "scales");
  // Each pair uses itself, which a compiler's warning would take for a use.
  const TS = "function ping(): void { pong(); }\nfunction pong(): void { ping(); }\n";
  const WGSL = "fn ping() { pong(); }\nfn pong() { ping(); }\n";
  const CPP =
    "struct ping { struct pong* next; };\ntemplate <int N = 1> ping pong() { return {}; }\n";

  test.for<[string, string, RegExp, string]>([
    ["ts/scales.ts", "at its end", /$/, TS],
    ["wgsl/scales.wgsl", "at its end", /$/, WGSL],
    ["webgpu/scales.ts", "at its end", /$/, TS],
    ["webgpu/scales.ts", "in a string for users", /(?<=Wgsl = \/\* wgsl \*\/ `\n)/, WGSL],
    ["webgpu/scales.ts", "among the bindings", /(?=@group\(0\))/, WGSL],
    ["webgpu/scales.ts", "in a kernel", /(?=@compute)/, WGSL],
    ["cuda/scales.cuh", "among its own", /(?<=::own \{ namespace \{\n)/, CPP],
    ["cuda/scales.cuh", "among the shared", /(?<=::numbers_\w+ \{\n)/, CPP],
  ])("in %s, %s", ([path, , place, planted]) => {
    const text = read(join(GENERATED, path)).replace(place, planted);
    expect(unusedIn(path, text, spec)).toEqual(["ping", "pong"]);
  });

  test("as a macro", () => {
    const text = `#define NARROWCAST_SPARE 1\n${read(join(GENERATED, "cuda/scales.cuh"))}`;
    expect(unusedIn("cuda/scales.cuh", text, spec)).toEqual(["NARROWCAST_SPARE"]);
  });
});

test("one scalar conversion is under 100 lines in each language", async () => {
  const text = "conversions: [{ from: f32, to: e4m3, only: scalar }]";
  const files = await generate([{ path: "one.yaml", text }], { tests: false });
  const outputs = [...files].filter(([path]) => isOutput(path));
  expect(outputs).toHaveLength(KINDS.length);
  for (const [path, content] of outputs) {
    expect(content.trimEnd().split("\n").length, path).toBeLessThan(100);
  }
});
