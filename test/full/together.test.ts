/** Files of separate runs must be usable side by side. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe } from "vitest";
import { generate } from "../../generator/index.ts";
import { cuda } from "../../templates/golden/support/conversions/cuda.ts";
import { wgsl } from "../../templates/golden/support/conversions/wgsl.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { scratchFolder, scratchSuite } from "../support/scratch.ts";
import { castBetween, named, specText, writeFiles } from "../support/specs.ts";

// Both files need the same helpers: vectors, 64-bit words and the random generator.
const conversionsOf = (side) => [
  named(`${side}_dither`, castBetween("f32", "e2m1", { rounding: "stochastic" }), [3]),
  named(`${side}_narrow`, castBetween("f64", "e3m2"), [7]),
  named(`${side}_widen`, castBetween("i4", "f32"), [2]),
];

describe("two WGSL files concatenated, and two headers included, one of them twice", () => {
  const first = scratchSuite(conversionsOf("first"));
  const subjects = [
    ...first.subjects,
    ...first.subjects.map((each) => ({ ...each, name: each.name.replace("first", "second") })),
  ];
  const both = { ...first, folder: scratchFolder(), stem: "both", subjects };

  beforeAll(async () => {
    const source = { path: "second.json", text: specText(conversionsOf("second")) };
    const files = await generate([source], { tests: false });
    const firstShader = readFileSync(join(first.folder, "wgsl/scratch.wgsl"), "utf8");
    const firstHeader = join(first.folder, "cuda/scratch.cuh");
    const headers = [firstHeader, "second.cuh", firstHeader];
    files.set("wgsl/both.wgsl", firstShader + files.get("wgsl/second.wgsl"));
    files.set("cuda/both.cuh", headers.map((header) => `#include "${header}"\n`).join(""));
    writeFiles(both.folder, files);
  });

  testBackend(both, wgsl);
  testBackend(both, cuda.on(cudaHost));
  cuda.testFile(both);
});

describe("with a namespace and a prefix of the user's own", () => {
  const options = { cudaNamespace: "acme::numerics", wgslPrefix: "acme_" };
  const suite = scratchSuite(conversionsOf("own"), options);
  testBackend(suite, wgsl);
  testBackend(suite, cuda.on(cudaHost));
});
