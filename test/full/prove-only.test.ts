import { expect, test } from "vitest";
import { inScratchFolder, narrowcast, write } from "../cli/support.ts";

inScratchFolder();

test("prove counts only the forms that were generated, and passes over formula blocks", async () => {
  write(
    "specs/mine.yaml",
    `conversions:
  - { from: u4, to: u2, only: scalar }
  - { from: i4, to: i2, only: array }
  - { from: i4, to: u2, only: kernel }
blocks: [gguf_iq4_nl, awq_int4]`,
  );
  expect((await narrowcast("generate --no-tests --target ts,wgsl")).status).toBe(0);
  const { status, stdout } = await narrowcast("prove --no-cache");
  expect(status).toBe(0);
  expect(stdout.split("\n")).toEqual([
    "Proved 1 of 1 TypeScript function.",
    "Proved 2 of 2 WGSL and CUDA programs.",
    "Proved 1 of 1 WebAssembly program.",
    "Blocks have no proofs.",
    expect.stringContaining('"only" leaves out'),
    "",
  ]);
});
