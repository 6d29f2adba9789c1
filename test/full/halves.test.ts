// F16C converts f16 its own way, so these conversions have two AVX2 loops each.
import { describe } from "vitest";
import { cuda } from "../../templates/golden/support/conversions/cuda.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { halfConversions } from "../speed/support.ts";
import { fastMathAvx2, sanitizedAvx2, sanitizedF16c } from "../support/machines.ts";
import { scratchSuite } from "../support/scratch.ts";

describe("f16 to and from f32, with every option", () => {
  const suite = scratchSuite(halfConversions(), { targets: ["cuda"] });
  for (const machine of [sanitizedAvx2, sanitizedF16c, fastMathAvx2])
    testBackend(suite, cuda.on(machine));
});
