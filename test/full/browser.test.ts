/** Generated TypeScript and WebGPU kernels in real Chromium, against the reference. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { arrayBatches } from "../../templates/golden/support/conversions/batches.ts";
import { inputBytes, verify } from "../../templates/golden/support/conversions/trial.ts";
import { arrayLayout } from "../../templates/golden/support/layout.ts";
import { ARRAY_TYPES, symbol } from "../../templates/golden/support/modules.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";
import { describeInChromium } from "../webgpu/browser.ts";

const CONVERSIONS = [
  named("shrink", castBetween("f32", "e4m3")),
  named("halve", castBetween("f32", "f16", { rounding: "toward-positive" })),
  named("dither", castBetween("f64", "e3m2", { rounding: "stochastic" })),
  named("grow", castBetween("e2m1", "f32")),
  named("count", castBetween("bf16", "i64")),
];

const ENTRY = `export * as ts from "./ts/scratch.ts"; export * as webgpu from "./webgpu/scratch.ts";`;
const SCRIPT = `<script src="bundle.js"></script>`;
const NO_WEBASSEMBLY = `<meta http-equiv="Content-Security-Policy" content="script-src file:">`;

/** Runs in the page. Bytes travel as base64, since Playwright is slow with long arrays. */
async function convertInPage({ label, type, input, options }) {
  const { ts, webgpu } = globalThis.generated;
  const src = new globalThis[type](Uint8Array.fromBase64(input).buffer);
  if (label in ts) return new Uint8Array(ts[label](src, undefined, options).buffer).toBase64();
  globalThis.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  return new Uint8Array((await webgpu[label](globalThis.device, src, options)).buffer).toBase64();
}

function countInstances() {
  globalThis.instances = 0;
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct: (Instance, args) => (globalThis.instances++, new Instance(...args)),
  });
}

describeInChromium("in Chromium", (open) => {
  const suite = scratchSuite(CONVERSIONS, { targets: ["ts", "wgsl"] });
  const inFolder = (name) => join(suite.folder, name);
  beforeAll(async () => {
    const stdin = { contents: ENTRY, resolveDir: suite.folder };
    const outfile = inFolder("bundle.js");
    await build({ stdin, outfile, bundle: true, minify: true, globalName: "generated" });
    writeFileSync(inFolder("open.html"), SCRIPT);
    writeFileSync(inFolder("strict.html"), NO_WEBASSEMBLY + SCRIPT);
  });

  async function checkArrays(page, suffix) {
    for (const subject of suite.subjects) {
      const [from, to] = [arrayLayout(subject.from), arrayLayout(subject.to)];
      for (const batch of arrayBatches(subject, subject.cases())) {
        const trial = { subject, label: symbol(subject, suffix), batch, from, to };
        const output = await page.evaluate(convertInPage, {
          label: trial.label,
          type: ARRAY_TYPES[subject.from.unit].name,
          input: Buffer.from(inputBytes(trial)).toString("base64"),
          options: { count: batch.inputs.length, seed: batch.seed, startIndex: batch.startIndex },
        });
        verify(trial, Buffer.from(output, "base64"));
      }
    }
  }

  test("the kernels give the reference's bits", async () => {
    await checkArrays(await open(inFolder("open.html")), "OnGpu");
  });

  test("so do the array functions, with WebAssembly", async () => {
    const page = await open(inFolder("open.html"), { before: countInstances });
    await checkArrays(page, "Array");
    expect(await page.evaluate("instances")).toBeGreaterThan(0);
  });

  test("and where a security policy forbids it", async () => {
    const page = await open(inFolder("strict.html"), { before: countInstances });
    await checkArrays(page, "Array");
    expect(await page.evaluate("instances")).toBe(0);
  });
});
