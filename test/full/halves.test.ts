// F16C and NEON convert f16 by their own instructions, which only some options allow.
import { describe } from "vitest";
import { cuda } from "../../templates/golden/support/conversions/cuda.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { halfConversions } from "../speed/support.ts";
import { fastMathArm, fastMathAvx2, sanitizedX86 } from "../support/machines.ts";
import { scratchSuite } from "../support/scratch.ts";

describe("f16 to and from f32, with every option", () => {
  const suite = scratchSuite(halfConversions(), { targets: ["cuda"] });
  for (const machine of [sanitizedX86, fastMathAvx2, fastMathArm])
    testBackend(suite, cuda.on(machine));
});
