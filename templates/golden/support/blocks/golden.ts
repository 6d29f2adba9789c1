/** Declares the vitest tests that run a spec's block formats. */
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, test } from "vitest";
import {
  readBlockCases,
  trialsOf,
  type BlockBackend,
  type BlockFormat,
  type BlockSuite,
} from "./cases.ts";
import { blockDeviceProgram, blocksOn } from "./cpp.ts";
import { blocksInPlainJs, blocksInWasm } from "./typescript.ts";
import { blocksInWgsl } from "./wgsl.ts";
import {
  backendsFor,
  describeBackend,
  testCompilesForDevice,
  TIMEOUT,
  type Target,
} from "../backends.ts";

export const BLOCK_BACKENDS = {
  ts: [blocksInPlainJs, blocksInWasm],
  wgsl: [blocksInWgsl],
  cuda: blocksOn,
};

interface GoldenBlocks extends Omit<BlockSuite, "folder" | "subjects"> {
  /** The URL of the test file. */
  readonly url: string;
  readonly targets: readonly Target[];
  readonly blocks: readonly BlockFormat[];
}

export function testGoldenBlocks({ url, targets, blocks, ...names }: GoldenBlocks): void {
  const vectors = fileURLToPath(url).replace(/\.test\.ts$/, ".json");
  const subjects = blocks.map((each) => ({
    ...each,
    cases: () => readBlockCases(vectors, each.name),
  }));
  const suite = { ...names, folder: fileURLToPath(new URL("../..", url)), subjects };
  for (const backend of backendsFor(BLOCK_BACKENDS, targets)) testBlocks(suite, backend);
  if (targets.includes("cuda")) testCompilesForDevice(suite, () => blockDeviceProgram(suite));
}

export function testBlocks(suite: BlockSuite, backend: BlockBackend): void {
  describeBackend(backend, backend.title, () => {
    let session: Awaited<ReturnType<BlockBackend["open"]>> | undefined;
    beforeAll(async () => void (session = await backend.open(suite)), TIMEOUT);
    afterAll(() => session?.close?.());
    describe("blocks", () => {
      for (const subject of suite.subjects) {
        test(subject.name, { timeout: TIMEOUT }, async () => {
          for (const trial of trialsOf(subject)) await session!.check(subject, trial);
        });
      }
    });
  });
}
