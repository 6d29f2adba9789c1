/** The shipped C++ types, as a program uses them. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { GENERATED, runCpp, WARNINGS } from "./support.ts";

describeBackend(cudaHost, "C++ types", () => {
  test("have their operators, limits, casts and references", async () => {
    const source = readFileSync(new URL("class.cpp", import.meta.url), "utf8");
    expect(await runCpp(GENERATED, source, [...WARNINGS, "-pthread"])).toBe("done\n");
  });

  test("say what to add for a rounding that no spec asked for", async () => {
    const source = `#include "types.cuh"
      using namespace narrowcast;
      int main() { return cast<e2m1_t, rounding::toward_zero>(e4m3_t(1)).to_bits(); }`;
    await expect(runCpp(GENERATED, source)).rejects.toThrow(
      /Add \{ from, to.* conversions of a spec/,
    );
  });
});
