import { expect, test } from "vitest";
import { nvcc } from "../../templates/golden/support/machines.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { runDocumented, standalone } from "../examples/support.ts";

describeBackend(nvcc, "the CUDA example", () => {
  const folder = standalone("cuda/fp8.cuh");

  test("builds as the README says, and runs its host half even without a GPU", () => {
    expect(runDocumented(folder, "cuda")).toMatch(
      /^host: 2\.\d+% from the product in f32\nGPU: (skipped|the same as the host)/,
    );
  });
});
