import { join } from "node:path";
import { expect, test } from "vitest";
import { quantizeBlock, storeBlocks } from "../../generator/reference/blocks.ts";
import { builtInBlocks } from "../../generator/spec/built-in.ts";
import * as fp8 from "../../generated/ts/fp8.ts";
import { floatOf } from "../blocks/interpret.ts";
import { read, ROOT } from "../cli/support.ts";

test("the recipe for per-tensor scaling keeps values of any magnitude", () => {
  const [recipe] = /^function roundTrip[^]*?^\}/m.exec(read(join(ROOT, "docs/conversions.md")));
  const roundTrip = new Function(...Object.keys(fp8), `return ${recipe}`)(...Object.values(fp8));
  const everyBinade = Array.from({ length: 255 }, (_, field) =>
    floatOf(field * 2 ** 23 + 0x7fffff),
  );
  for (const amax of [0, floatOf(1), ...everyBinade]) {
    const values = Float32Array.of(-amax, amax / 3, 0);
    for (const [at, result] of roundTrip(values).entries()) {
      expect(Math.abs(result - values[at]), `${amax}`).toBeLessThanOrEqual(
        Math.abs(values[at]) / 15 + 2 ** -136,
      );
    }
  }
});

test.for([
  ["gguf_mxfp4", [7.9999995, 1], 3, "`[7.9999995, 1]` starts `7f 07 02` here"],
  ["gguf_q4_0", Array(32).fill(-0), 0, "block of all -0 has the scale +0 here"],
])("the page says where %s differs from other writers", ([name, given, shown, claim]) => {
  const { block } = builtInBlocks().get(name);
  const values = Array.from({ length: 32 }, (_, at) => Math.fround(given[at] ?? 0));
  const codes = quantizeBlock(block, values);
  const bytes = Buffer.from(storeBlocks(block, [codes])[0].subarray(0, shown));
  expect(read(join(ROOT, "docs/formats.md"))).toContain(claim);
  if (shown > 0) expect(claim).toContain(bytes.toString("hex").match(/../g).join(" "));
  else expect(codes.scale).toBe(0n);
});
