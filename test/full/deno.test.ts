/** WGSL and its kernels under a second compiler. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { casesFor, factsOf } from "../../generator/emit/golden/subjects.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { testInputs } from "../../generator/reference/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { Dice, drawConversion } from "../support/draw.ts";
import { scratchFolder, scratchSuite } from "../support/scratch.ts";
import { castBetween, named, writeFiles } from "../support/specs.ts";
import { checkInDeno } from "../webgpu/deno.ts";

const SPECS = new URL("../../specs/", import.meta.url);
const SHIPPED = readdirSync(SPECS)
  .filter((path) => path.endsWith(".yaml"))
  .map((path) => ({ path, text: readFileSync(new URL(path, SPECS), "utf8") }));

const casesOf = (conversion) => () =>
  casesFor(conversion, testInputs(conversion, { seed: 1, randomCount: 1000 }));

describeBackend({ name: "wgsl" }, "under naga", () => {
  describe("the shipped spec", () => {
    const folder = scratchFolder();
    beforeAll(async () => {
      writeFiles(folder, await generate(SHIPPED, { targets: ["wgsl"], tests: false }));
    });

    test.for(loadSpecs(SHIPPED))("$fileName", ({ stem, conversions }) => {
      const subjects = conversions.map((each) => ({
        ...factsOf(each, false),
        cases: casesOf(each),
      }));
      return checkInDeno({ folder, stem, wgslPrefix: "", subjects }, "wgsl");
    });
  });

  describe("random conversions", () => {
    const dice = new Dice(Number(process.env["NARROWCAST_SEED"] ?? 5));
    const drawn = Array.from({ length: 24 }, (_, index) => drawConversion(dice, `drawn${index}`));
    const conversions = drawn.map((each) => ({ ...each, cases: casesOf(each) }));
    const suite = scratchSuite(conversions, { targets: ["wgsl"], wgslPrefix: "nc_" });
    test("give the reference's bits", () => checkInDeno(suite, "wgsl"));
  });

  describe("a planted fault", () => {
    const suite = scratchSuite([named("shrink", castBetween("f32", "e4m3"))], {
      targets: ["wgsl"],
    });
    test("in a kernel is seen", async () => {
      const path = join(suite.folder, "webgpu/scratch.ts");
      writeFileSync(path, readFileSync(path, "utf8").replaceAll("0x7eu", "0x7du"));
      await expect(checkInDeno(suite, "wgsl")).rejects.toMatchObject({
        actual: expect.toSatisfy((seen) => JSON.stringify(seen).includes("shrinkRecord: input")),
      });
    });
  });
});
