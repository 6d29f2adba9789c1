// The golden checks on what HIP compiles for a device, with wavefronts that hold two warps or one.
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { blockCases, blockFacts } from "../../generator/emit/golden/blocks.ts";
import { amaxCase, scaledSubjects } from "../../generator/emit/golden/scaled.ts";
import { casesFor, factsOf, sideFacts } from "../../generator/emit/golden/subjects.ts";
import { generate, loadSpecs } from "../../generator/index.ts";
import { DEFAULT_EMIT_OPTIONS, type Spec } from "../../generator/model/spec.ts";
import { testInputs } from "../../generator/reference/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import type { Machine } from "../../templates/golden/support/machines.ts";
import { read, write } from "../cli/support.ts";
import { emulatedHip } from "../cuda/emulator/machine.ts";
import { RUNNERS } from "../support/runners.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";

type Kind = keyof typeof RUNNERS;

function formats({ blocks }: Spec): object[] {
  return blocks.map((each) => {
    let cases: ReturnType<typeof blockCases> | undefined;
    return { ...blockFacts(each, false), cases: () => (cases ??= blockCases(each)) };
  });
}

const SUBJECTS: Record<Kind, (spec: Spec) => object[]> = {
  conversions: ({ conversions }) =>
    conversions.map((each) => ({
      ...factsOf(each, false),
      cases: () => casesFor(each, testInputs(each)),
    })),
  scaled: ({ conversions }) =>
    conversions
      .flatMap((each) => scaledSubjects(each, false))
      .map(({ facts, cases }) => ({ ...facts, cases: () => cases })),
  searches: ({ conversions }) => conversions.map(amaxCase),
  types: ({ types }) =>
    types.map(({ name, format, packing }) => ({
      name,
      side: sideFacts(format, packing),
      has: [],
      operations: () => [],
    })),
  blocks: formats,
  matrices: formats,
};

/** Its files exist once the enclosing `describe` starts. */
function suiteOf(kind: Kind, text: string) {
  const [folder, sources] = [scratchFolder(), [{ path: "scratch.yaml", text }]];
  beforeAll(async () =>
    writeFiles(folder, await generate(sources, { targets: ["cuda"], tests: false })),
  );
  const subjects = SUBJECTS[kind](loadSpecs(sources)[0]!);
  return { ...DEFAULT_EMIT_OPTIONS, folder, stem: "scratch", subjects };
}

const AMAX = "conversions: [{ from: f32, to: e4m3fnuz, scaled: [multiply, divide] }]";
const WIDEN = "conversions: [{ from: e4m3fnuz, to: f32 }]";

describe.for<[Kind, string]>([
  [
    "conversions",
    `conversions:
      - { from: f32, to: [e4m3fnuz, e5m2fnuz, e3m2] }
      - { from: e4m3fnuz, to: f32 }
      - { from: f32, to: bf16, rounding: stochastic }`,
  ],
  ["scaled", AMAX],
  ["searches", AMAX],
  ["types", "types: [{ format: e2m1 }]"],
  ["blocks", "blocks: [mxfp4, nvfp4, gguf_q4_0, gguf_q4_k]"],
  [
    "matrices",
    // The codes of the second share bytes, so a warp merges them into what is there.
    `blocks:
      - mlx_affine4
      - { name: tiles, extends: fp8_block128, tensors: { weight: "e2m1[rows][cols]" } }`,
  ],
])("%s", ([kind, text]) => {
  testBackend(suiteOf(kind, text), RUNNERS[kind].cuda.on(emulatedHip(64, 32)));
});

const WRONG = /gave 0x|wrong bits|amax gave/;
const EXCHANGE = "__shfl_xor(word, static_cast<int>(distance), 32)";

/** The fault, what is run, the edit that plants it, what is then said, and whether 32 lanes hide it. */
// prettier-ignore
const PLANTS: [string, Kind, string, string, string, RegExp, boolean][] = [
  ["a lane's number in the wavefront, taken for that in its warp", "conversions", WIDEN, "const unsigned lane = threadIdx.x % 32u;", "const unsigned lane = __lane_id();", /gave 0x|AddressSanitizer/, true],
  ["a shuffle that reads the wavefront's first warp", "searches", AMAX, EXCHANGE, "__shfl(word, threadIdx.x % 32u ^ distance)", WRONG, true],
  ["a ballot that is compared with 32 bits", "searches", AMAX, EXCHANGE, `__ballot(1) == 0xffffffffu ? ${EXCHANGE} : word`, WRONG, true],
  ["no barrier around shared memory", "conversions", WIDEN, "__builtin_amdgcn_wave_barrier();", "", WRONG, false],
];

describe.for(PLANTS)("%s", ([, kind, text, place, edit, complaint, isHidden]) => {
  const suite = suiteOf(kind, text);
  const check = async (machine: Machine): Promise<void> => {
    const session = await RUNNERS[kind].cuda.on(machine).open(suite);
    try {
      await session.check(suite.subjects[0]);
    } finally {
      session.close();
    }
  };
  beforeAll(() => {
    const path = join(suite.folder, "cuda/scratch.cuh");
    expect(read(path)).toContain(place);
    write(path, read(path).replaceAll(place, edit));
  });
  describeBackend(emulatedHip(64), "in the emulator", () => {
    test("is caught with 64 lanes", () =>
      expect(check(emulatedHip(64))).rejects.toThrow(complaint));
    if (isHidden) test("does no harm with 32", () => check(emulatedHip(32)));
  });
});
