/** Types on every backend: outside implementations' arithmetic, and random formats and layouts. */
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { decode } from "../../generator/reference/index.ts";
import { operandOf, referenceOperation } from "../../generator/reference/operations.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { buildForHost } from "../../templates/golden/support/builds.ts";
import { cudaHost, sanitized } from "../../templates/golden/support/machines.ts";
import { serverSource } from "../../templates/golden/support/jobs.ts";
import { routinesOf } from "../../templates/golden/support/types/cpp.ts";
import { cuda } from "../../templates/golden/support/types/cuda.ts";
import { ts as typescript } from "../../templates/golden/support/types/typescript.ts";
import { wgsl } from "../../templates/golden/support/types/wgsl.ts";
import * as checks from "../../templates/golden/support/types/checks.ts";
import { Dice } from "../support/draw.ts";
import { fromHex, hasSharedData, readShared, readSharedJson } from "../support/shared.ts";
import * as support from "../types/support.ts";

const seed = support.seedOr(6);

/** Any NaN in the data stands for the one that the type's options ask for. */
function observedOperation(type, { file, operation, count }) {
  const text = gunzipSync(readShared(`conformance/arithmetic/${file}`)).toString();
  const lines = text
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(fromHex));
  expect(lines).toHaveLength(count);
  const reference = referenceOperation(type, operation);
  const isNan = (code) => decode(type.format, code).kind === "nan";
  const required = ([a, b, result]) => {
    const ours = isNan(result)
      ? reference(operandOf(type.format, a), operandOf(type.format, b))
      : result;
    return isNan(ours) ? ours : result;
  };
  return {
    name: operation,
    inputs: BigUint64Array.from(lines, ([a, b]) => (b << 32n) | a),
    results: BigUint64Array.from(lines, required),
  };
}

describe.runIf(hasSharedData)("outside arithmetic (needs ../shared)", () => {
  const files = hasSharedData ? readSharedJson("conformance/arithmetic/index.json") : [];
  const nameOf = ({ format, rounding, overflow }) =>
    `${format}_${rounding}_${overflow}`.replaceAll("-", "_");
  const entries = new Map(files.map((file) => [nameOf(file), file]));
  const spec = {
    types: Array.from(entries, ([name, { format, rounding, overflow }]) => ({
      name,
      format,
      rounding,
      overflow,
    })),
  };
  const types = (hasSharedData ? support.typesOf(spec) : []).map((type) => {
    const own = files.filter((file) => nameOf(file) === type.name);
    return support.subjectOf(
      type,
      own.map((file) => observedOperation(type, file)),
    );
  });
  const suite = { ...support.scratchFiles(spec, { wasm: false }), subjects: types };

  for (const backend of [typescript.plainJs, wgsl, cuda.on(cudaHost)]) {
    describeBackend(backend, backend.title, () => {
      test(`gives the results of all ${files.length} files`, async () => {
        const session = await backend.open(suite);
        try {
          for (const type of types) await checks.checkOperations(session, type);
        } finally {
          session.close?.();
        }
      });
    });
  }
});

describe(`random types, seed ${seed}`, () => {
  const dice = new Dice(seed);
  const specs = Array.from({ length: 12 }, (_, index) =>
    support.drawTypeSpec(dice, `drawn${index}`),
  );
  const options = { cudaNamespace: "acme::numerics", wgslPrefix: "acme_" };
  const suite = {
    ...support.scratchFiles(support.joinSpecs(specs), options),
    subjects: specs.map((spec) => ({
      ...support.goldenSubject(support.typesOf(spec)[0], seed),
      title: JSON.stringify(spec),
    })),
  };
  support.testTypesEverywhere(suite);
  cuda.testFile(suite);
  describeBackend(cudaHost, "CUDA header", () => {
    test("compiles without a warning", async () => {
      await buildForHost(suite.folder, serverSource(suite, routinesOf(suite)), [
        ...support.WARNINGS,
        "-c",
      ]);
    });
  });
});

describe(`arithmetic on more than a word, seed ${seed}`, () => {
  const dice = new Dice(seed);
  const isWide = (format) => format.kind === "float" && format.mantissaBits >= 26;
  const spec = support.joinSpecs([
    {
      formats: {
        fixed: { exponentBits: 0, mantissaBits: 32, signed: false, nanEncoding: "none", bias: 4 },
      },
      types: [
        { format: "tf32" },
        { format: "fixed" },
        { format: "i32", name: "clamped" },
        { format: "u32", name: "natural" },
        { format: "i32", name: "wrapped", overflow: "wrap", nan: { positive: 5, negative: 6 } },
      ],
    },
    ...[0, 1].map((index) => support.drawTypeSpec(dice, `drawn${index}`, isWide)),
  ]);
  const subjects = support.typesOf(spec).map((type) => support.goldenSubject(type, seed));
  const suite = { ...support.scratchFiles(spec, { wasm: false }), subjects };
  support.testTypesEverywhere(suite);
  cuda.testFile(suite);
});

describe("a function whose name a conversion has", () => {
  const spec = {
    conversions: ["i4_add", "e2m1_fma"].map((name) => ({
      from: "f32",
      to: "e4m3",
      name,
      only: ["scalar"],
    })),
    types: [{ format: "i4" }, { format: "e2m1" }],
  };
  const subjects = support.typesOf(spec).map((type) => support.goldenSubject(type, seed));
  support.testTypesEverywhere({ ...support.scratchFiles(spec, { wasm: false }), subjects });
});

describe(`packed arrays of every width, seed ${seed}`, () => {
  const dice = new Dice(seed);
  const layouts = [
    ...Array.from({ length: 16 }, (_, at) => [at + 1, "dense"]),
    [2, "high-first"],
    [4, "high-first"],
    [dice.between(1, 15), "padded"],
    [dice.between(17, 32), "padded"],
  ];
  const spec = support.joinSpecs(
    layouts.map(([integerBits, packing], at) => ({
      formats: { [`bits${at}`]: { integerBits, signed: dice.oneIn(2) } },
      types: [{ format: `bits${at}`, packing }],
    })),
  );
  const types = support.typesOf(spec).map((type) => support.subjectOf(type, []));
  const suite = { ...support.scratchFiles(spec, { wasm: false }), subjects: types };

  describeBackend(wgsl, "with WGSL", () =>
    describeBackend(sanitized, "and C++", () => {
      test("a set changes only its element, and each backend reads what another wrote", async () => {
        const sessions = await Promise.all(
          [typescript.plainJs, wgsl, cuda.on(sanitized)].map((each) => each.open(suite)),
        );
        const readerIn = ({ accesses }) => dice.pick(accesses.filter(({ read }) => read));
        try {
          for (const type of types) {
            for (const writer of sessions.flatMap(({ accesses }) => accesses)) {
              const { bytes, writes } = checks.drawArray(type, dice.between(0, 999));
              const written = await writer.write(type, bytes, writes);
              const label = `${JSON.stringify(type.side)} written through ${writer.title}`;
              checks.expectSame(label, "byte", written, checks.afterWrites(type, bytes, writes));

              const expected = checks.codesIn(type, bytes);
              writes.indices.forEach((index, at) => (expected[index] = writes.codes[at]));
              for (const reader of sessions.map(readerIn)) {
                const read = await reader.read(type, written);
                checks.expectSame(
                  `${label}, read through ${reader.title}`,
                  "element",
                  read,
                  expected,
                );
              }
            }
          }
        } finally {
          for (const session of sessions) session.close?.();
        }
      });
    }),
  );
});
