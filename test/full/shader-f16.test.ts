// Output made with --wgsl-f16 passes its own golden tests. They have this process to themselves, since
// they need another software driver than the rest.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { blockSuite, byKind } from "../blocks/scratch.ts";
import { read } from "../cli/support.ts";
import { edited } from "../proof/support.ts";
import { RUNNERS } from "../support/runners.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";

const OPTIONS = { targets: ["wgsl"], wgslF16: true, wgslPrefix: "nc_" };

describe("conversions", () => {
  const conversions = [
    named("grow", castBetween("e4m3", "f16"), [2, 3, 4]),
    named("shrink", castBetween("f16", "e2m1"), [4, 8]),
    named("widen", castBetween("f16", "f64")),
    named("drawn", castBetween("f32", "f16", { rounding: "stochastic" })),
    named("same", castBetween("f16", "i8")),
    named("without", castBetween("f32", "e4m3")),
  ];
  testBackend(scratchSuite(conversions, OPTIONS), RUNNERS.conversions.wgsl);
});

describe("readers", () => {
  const suite = blockSuite("blocks: [gguf_q4_k, nvfp4, bnb_nf4]", undefined, OPTIONS);
  for (const [kind, part] of byKind(suite)) testBackend(part, RUNNERS[kind].wgsl);
});

describeBackend({ name: "wgsl" }, "a fault in a form on f16", () => {
  const suite = scratchSuite([named("grow", castBetween("e4m3", "f16"))], OPTIONS);
  test("is caught", async () => {
    const path = join(suite.folder, "wgsl/scratch.f16.wgsl");
    writeFileSync(path, edited(read(path), /(fn nc_grow_x4_half[^{]+{[^}]*return )/, "$1-"));
    const session = await RUNNERS.conversions.wgsl.open(suite);
    await expect(session.check(suite.subjects[0])).rejects.toThrow(/grow_x4_half/);
  });
});

test("without the option, no WGSL file has an f16", async () => {
  const text = "conversions: [{ from: e4m3, to: f16 }]\nblocks: [gguf_q4_0]";
  const files = await generate([{ path: "a.yaml", text }], { targets: ["wgsl"], tests: false });
  const shaders = [...files].filter(([path]) => path.endsWith(".wgsl"));
  expect(shaders).toHaveLength(2);
  for (const [, code] of shaders) expect(code.replace(/\/\/.*/g, "")).not.toMatch(/\bf16\b/);
});
