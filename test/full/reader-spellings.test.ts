// A reader's results and cost follow from the layout, however a spec words it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { operationsOfReader } from "../../tools/counts/text.ts";
import { needing, sassOf } from "../../tools/cuda/toolkit.ts";
import { blockSuite, testBlocksEverywhere } from "../blocks/scratch.ts";
import { read, ROOT } from "../cli/support.ts";
import { blackwell } from "../cuda/emulator/machine.ts";

const D = "f16(bits(0, 0, 16))";
const record = (values, bytes, level, more) => ({
  record: { values, bytes },
  value: `${level} * ${D}`,
  ...more,
});
const nibbles = (level, more) => record(32, 18, level, more);
const matrix = (codes, code) => ({
  tensors: { w: codes, s: "f16[rows][ceilDiv(cols, 32)]" },
  value: `((${code}) - 8) * s[r][c / 32]`,
});
const table = (entry) => ({ tables: { t: Array.from({ length: 16 }, (_, at) => entry(at)) } });
const [WORDS, BYTES] = ["[rows][ceilDiv(cols, 8)]", "u8[rows][ceilDiv(cols, 2)]"];

/** The first of each is the plainest. */
const SAME_FIELDS = {
  halves: [
    nibbles("(bits(2 + i%16, 4*(i/16), 4) - 8)"),
    nibbles("((bits(2 + i%16, 0, 8) >> 4*(i/16) & 15) - 8)"),
    nibbles("(when(i < 16, bits(2 + i, 0, 4), bits(i - 14, 4, 4)) - 8)"),
    nibbles("(when(i/16, b / 16, b % 16) - 8)", { fields: { b: "bits(2 + i%16, 0, 8)" } }),
  ],
  runs: [
    record(256, 130, "bits(2 + 32*(i/64) + i%32, 4*(i/32%2), 4)"),
    record(256, 130, "when(i%64 < 32, 0x0f & b, (b & 0xf0) >> 4)", {
      fields: { b: "bits(2 + 32*(i/64) + i%32, 0, 8)" },
    }),
  ],
  split: [
    record(32, 26, "(bits(2, 4*i, 4) + 16 * bits(18, 2*i, 2) - 32)"),
    record(32, 26, "((bits(2, 4*i, 4) | bits(18, 2*i, 2) << 4) - 32)"),
  ],
  words: [
    matrix(`u32${WORDS}`, "bits(w[r][c/8], 4*(c%8), 4)"),
    matrix(`u32${WORDS}`, "w[r][c/8] >> 4*(c%8) & 15"),
    matrix(`i32${WORDS}`, "(w[r][c/8] >> 4*(c%8)) % 16"),
  ],
  bytes: [
    matrix(BYTES, "bits(w[r][c/2], 4 - 4*(c%2), 4)"),
    matrix(BYTES, "when(c%2 == 0, w[r][c/2] >> 4, w[r][c/2] & 15)"),
  ],
};

const SAME_LEVELS = {
  signs: [
    nibbles(
      "t[bits(2, 4*i, 4)]",
      table((at) => (at < 8 ? at : 8 - at)),
    ),
    nibbles("((1 - 2*bits(2, 4*i + 3, 1)) * bits(2, 4*i, 3))"),
    nibbles("when(bits(2, 4*i, 4) < 8, bits(2, 4*i, 4), -(bits(2, 4*i, 4) & 7))"),
  ],
  thirds: [
    nibbles(
      "t[bits(2, 4*i, 4)]",
      table((at) => (at - 7.5) / 7.5),
    ),
    nibbles("((bits(2, 4*i, 4) - 7.5) / 7.5)"),
  ],
};

/** Runs of 32 end inside these records. */
const STRADDLING = {
  small: [record(32, 18, "e2m1(bits(2, 4*i, 4))"), record(24, 14, "e2m1(bits(2, 4*i, 4))")],
  whole: [record(32, 34, "i8(bits(2 + i, 0, 8))"), record(48, 50, "i8(bits(2 + i, 0, 8))")],
};

/** These look like the rest, but a narrower read or a pair of values would be wrong. */
const NEAR_MISSES = {
  near: [
    nibbles("(bits(2 + i/2, 0, 6) >> 4*(i%2) & 15)"),
    nibbles("(i8(bits(2 + i/2, 0, 8)) >> 4)"),
    nibbles("(i4(bits(2, 4*i, 4)) & 31)"),
    nibbles("((bits(2 + i/2, 0, 8) & 0x68) >> 3)"),
    nibbles("when(bits(2, 4*i, 1), bits(2, 4*i + 1, 2), bits(2, 4*i + 2, 2))"),
    nibbles("(bits(2, 4*i, 3) ^ bits(2, 4*i + 2, 2) << 1)"),
    nibbles("(quotients[i%2] * (1.0 / bits(2, 4*i, 4)))", { tables: { quotients: [3, 5] } }),
    record(32, 18, "(bits(2, 3*i, 3) + 8 * bits(14, i, 1))"),
    record(5, 5, "e2m1(bits(2, 4*i, 4))"),
    record(1, 3, "e2m1(bits(2 + i, 0, 4))"),
  ],
};

const entriesOf = (groups) =>
  Object.entries(groups).flatMap(([name, entries]) =>
    entries.map((entry, at) => ({ name: `${name}${at}`, ...entry })),
  );
const specOf = (groups) => JSON.stringify({ blocks: entriesOf(groups) });
const COUNTED = { ...SAME_FIELDS, ...SAME_LEVELS, ...STRADDLING };

describe("results", () => {
  testBlocksEverywhere(specOf({ ...COUNTED, ...NEAR_MISSES }), undefined, [blackwell]);
});

describe("costs", () => {
  const { folder } = blockSuite(specOf(COUNTED), undefined, { targets: ["cuda", "wgsl"] });
  const dearerThan = (most, groups, costOf) =>
    Object.entries(groups).flatMap(([name, entries]) =>
      entries
        .map((_, at) => [`${name}${at}`, costOf(`${name}${at}`) / costOf(`${name}0`)])
        .filter(([, ratio]) => !(ratio <= most)),
    );

  test("in WGSL", () => {
    const costOf = (name) => operationsOfReader(read(join(folder, `readers/scratch/${name}.wgsl`)));
    expect(dearerThan(1.1, SAME_FIELDS, costOf)).toEqual([]);
  });

  describeBackend(needing("cuobjdump"), "in CUDA", () => {
    test("of a dot product", async () => {
      const kernels = entriesOf(COUNTED).map(({ name, tensors }) => {
        const place = tensors
          ? "tensors.second, row, run, tensors.rows, 32 * tensors.runs"
          : "number";
        const weights = `narrowcast::${name}_read_x32(tensors.first, ${place})`;
        return `DOT_KERNEL(${name}, SameSum, NO_SETUP, peers::add_all(sum, ${weights}))`;
      });
      const headers = ["cuda/scratch.cuh", join(ROOT, "bench/peers/dots.cuh")];
      const path = join(folder, "dots.cu");
      writeFileSync(path, [...headers.map((each) => `#include "${each}"`), ...kernels].join("\n"));
      const sass = await sassOf(path, "90");
      const costOf = (name) => sass.get(name).length;
      expect(dearerThan(1.05, { ...SAME_FIELDS, ...SAME_LEVELS }, costOf)).toEqual([]);
      expect(dearerThan(2.5, STRADDLING, costOf)).toEqual([]);
    });
  });
});
