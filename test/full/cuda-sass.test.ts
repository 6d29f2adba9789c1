// Our machine code beside that of NVIDIA's functions. It stands in for GPUs that CI lacks.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { findSpecs, readSource } from "../../generator/cli/sources.ts";
import { loadSpecs } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { conversionOpcodes, dataflow } from "../cuda/dataflow.ts";
import { rivalsOf, rivalSource, withPair } from "../cuda/rivals.ts";
import { ARCHITECTURES, needing, sassOf } from "../../tools/cuda/toolkit.ts";
import { scratchSuite } from "../support/scratch.ts";

/** NVIDIA's pairs of 6-bit codes have a byte each, unlike the shipped ones. */
const PADDED = `conversions:
  - { from: f32, to: e3m2, packing: padded, width: 2, name: padded_e3m2 }
  - { from: f32, to: e2m3, packing: padded, width: 2, name: padded_e2m3 }
  - { from: e3m2, to: f16, packing: padded, width: 2, name: from_padded_e3m2 }
  - { from: e2m3, to: f16, packing: padded, width: 2, name: from_padded_e2m3 }`;

const NAN_FIX_UP = 3;
const SHARE_OF_SOFTWARE = 0.6;

const shipped = findSpecs([fileURLToPath(new URL("../../specs", import.meta.url))]).files.map(
  readSource,
);
const conversions = loadSpecs([...shipped, { path: "padded.yaml", text: PADDED }])
  .flatMap((spec) => spec.conversions)
  .filter((conversion) => rivalsOf(conversion).length > 0)
  .map(withPair);
const allRivals = conversions.flatMap(rivalsOf);

function encodesInSoftware({ plan }, sass) {
  const { to } = plan.conversion;
  const isMinifloat = to.kind === "float" && to.signed && plan.to.codeBits <= 8;
  return isMinifloat && !conversionOpcodes(sass).some((opcode) => /\.E\dM\d/.test(opcode));
}

describeBackend(needing("cuobjdump", "nvdisasm"), "SASS", () => {
  const { folder } = scratchSuite(conversions, { targets: ["cuda"] });
  const compile = async (name, header, rivals, architecture) => {
    const path = join(folder, "cuda", `${name}.cu`);
    writeFileSync(path, rivalSource([header], rivals));
    const kernels = await sassOf(path, architecture);
    const pairs = rivals.map((rival) => ({
      ...rival,
      ours: kernels.get(`ours_${rival.name}`),
      theirs: kernels.get(`theirs_${rival.name}`),
    }));
    return { pairs, overhead: kernels.get("idle").length };
  };

  describe.for(ARCHITECTURES)("sm_%s", (architecture) => {
    const rivals = allRivals.filter(
      ({ intrinsic }) => parseInt(architecture) >= (intrinsic.since ?? 0),
    );
    let pairs, overhead;
    beforeAll(async () => {
      ({ pairs, overhead } = await compile("rivals", "scratch.cuh", rivals, architecture));
    });

    test("has no more instructions than the intrinsic, apart from NaN fix-ups", () => {
      expect(pairs.length).toBeGreaterThan(90);
      for (const { name, intrinsic, width, ours, theirs } of pairs) {
        const allowance = intrinsic.hasOwnNan ? NAN_FIX_UP * width : 0;
        expect.soft(ours.length, name).toBeLessThanOrEqual(theirs.length + allowance);
      }
    });

    test("has at most 60% of the instructions of a software encoder", () => {
      const encoders = pairs.filter((pair) => encodesInSoftware(pair, pair.theirs));
      expect(encoders.length).toBeGreaterThan(10);
      for (const { name, ours, theirs } of encoders) {
        expect.soft(ours.length, name).toBeLessThanOrEqual(SHARE_OF_SOFTWARE * theirs.length);
        expect(ours.length).toBeGreaterThan(overhead);
      }
    });

    test("uses no local memory", () => {
      expect(
        pairs.filter(({ ours }) => /\b(LDL|STL)\b/.test(ours.join())).map(({ name }) => name),
      ).toEqual([]);
    });

    test("gives the same instructions the same operands", () => {
      // Wider vectors only repeat the pair, and move its bytes about in many equal ways.
      const alike = pairs.filter(({ width, ours, theirs }) => {
        const opcodes = conversionOpcodes(ours).join();
        return width <= 2 && opcodes !== "" && opcodes === conversionOpcodes(theirs).join();
      });
      // Before sm_80 there is no instruction for bf16, or for pairs.
      expect(alike.length).toBeGreaterThan(architecture === "75" ? 12 : 15);
      for (const { name, plan, ours, theirs } of alike) {
        // Halves that integer instructions built may lie in either part of a register.
        const isBuilt =
          plan.from.codeBits <= 8 && conversionOpcodes(ours).join() === "HADD2.F32,HADD2.F32";
        const flow = (sass) =>
          dataflow(sass).map((word) => (isBuilt ? word.replace(/(?<=in0)\.H._H./, "") : word));
        expect(dataflow(ours).join()).toMatch(/\(.*in\d/);
        expect.soft(flow(ours), name).toEqual(flow(theirs));
      }
    });

    test("uses every narrow-float instruction that the intrinsic does", () => {
      const narrow = (sass) => conversionOpcodes(sass).filter((opcode) => /\.E\d/.test(opcode));
      // A NaN fix-up can cost more than the instruction saves.
      for (const { name, ours, theirs } of pairs.filter(
        ({ theirs, intrinsic }) => narrow(theirs).length > 0 && !intrinsic.hasOwnNan,
      )) {
        // An e5m2 is the top of an f16, so in a vector one prmt does that instruction's work.
        const wanted = /^e5m2_to_f32_by[24]$/.test(name) ? [] : narrow(theirs);
        expect.soft(new Set(narrow(ours)), name).toEqual(new Set(wanted));
      }
    });
  });

  test.for([
    [
      "operands",
      /(cvt_\w+x2_f32)\(second, first\)/g,
      "$1(first, second)",
      "f32_to_f16 f32_to_e4m3 f32_to_e2m1 padded_e3m2 f32_to_ue8m0_rp",
    ],
    [
      "results",
      /\(first_as_f32\), (\S+)\(second_as_f32\)/g,
      "(second_as_f32), $1(first_as_f32)",
      "e4m3_to_f32 e2m1_to_f32",
    ],
  ])("swapped %s are caught", async ([kind, pattern, replacement, names]) => {
    const header = readFileSync(join(folder, "cuda", "scratch.cuh"), "utf8");
    writeFileSync(join(folder, "cuda", `${kind}.cuh`), header.replace(pattern, replacement));
    const rivals = names
      .split(" ")
      .map((name) => allRivals.find((each) => each.name === `${name}_by2`));
    for (const { name, ours, theirs } of (await compile(kind, `${kind}.cuh`, rivals, "100a"))
      .pairs) {
      expect(conversionOpcodes(ours), name).toEqual(conversionOpcodes(theirs));
      expect(dataflow(ours), name).not.toEqual(dataflow(theirs));
    }
  });
});
