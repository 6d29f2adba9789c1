/** What a generated TypeScript file promises besides its bits. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { ts as typescript } from "../../templates/golden/support/conversions/typescript.ts";
import { testBackend } from "../../templates/golden/support/golden.ts";
import { bytesOf, importFresh } from "../../templates/golden/support/modules.ts";
import { watchWebAssembly, withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { scratchSuite } from "../support/scratch.ts";
import { castBetween, named } from "../support/specs.ts";

const CONVERSIONS = [
  named("shrink", castBetween("f32", "e4m3")),
  named("pack", castBetween("f32", "e3m2")),
  named("unpack", castBetween("e3m2", "f32")),
  named("dither", castBetween("f32", "bf16", { rounding: "stochastic" })),
  named("narrow", castBetween("f64", "f16")),
  named("widen", castBetween("f16", "i64")),
];

const suite = scratchSuite(CONVERSIONS, { targets: ["ts"] });
const sourceOf = ({ folder, stem }) => readFileSync(join(folder, "ts", `${stem}.ts`), "utf8");
const floats = (length) => Float32Array.from({ length }, (_, at) => 50 * Math.sin(at + 1));

describe.for([5, 1001])("an array function on %i elements", (length) => {
  let generated;
  beforeAll(async () => void (generated = await importFresh(suite)));
  const src = floats(length);
  const bytes = (count = length) => new Uint8Array(count);
  const packedLength = Math.ceil((6 * length) / 8);

  test.for([
    ["a plain array", TypeError, "shrink", [...src], bytes()],
    ["no source", TypeError, "shrink", undefined, bytes()],
    ["a source of doubles", TypeError, "shrink", Float64Array.from(src), bytes()],
    ["a source of words", TypeError, "shrink", new Uint32Array(length), bytes()],
    ["a DataView", TypeError, "shrink", new DataView(src.buffer), bytes()],
    ["floats for doubles", TypeError, "narrow", src, new Uint16Array(length)],
    ["a wider destination", TypeError, "shrink", src, new Uint16Array(length)],
    ["a signed destination", TypeError, "shrink", src, new Int8Array(length)],
    ["doubles for integers", TypeError, "widen", new Uint16Array(length), new Float64Array(length)],
    ["a short destination", RangeError, "shrink", src, bytes(length - 1)],
    ["a short packed destination", RangeError, "pack", src, bytes(packedLength - 1)],
    [
      "a count past the source",
      RangeError,
      "shrink",
      src,
      bytes(2 * length),
      { count: length + 1 },
    ],
    [
      "a count past a packed source",
      RangeError,
      "unpack",
      bytes(packedLength - 1),
      floats(length),
      { count: length },
    ],
    ["a negative count", RangeError, "shrink", src, bytes(), { count: -1 }],
    ["a fractional count", RangeError, "shrink", src, bytes(), { count: 1.5 }],
    ["a count of NaN", RangeError, "shrink", src, bytes(), { count: NaN }],
    ["a fractional seed", RangeError, "dither", src, new Uint16Array(length), { seed: 0.5 }],
    ["a negative start", RangeError, "dither", src, new Uint16Array(length), { startIndex: -1 }],
  ])("refuses %s before it writes", ([, kind, name, source, dst, options]) => {
    const contents = bytesOf(dst).fill(0xa5);
    expect(() => generated[`${name}Array`](source, dst, options)).toThrow(kind);
    expect(contents.every((byte) => byte === 0xa5)).toBe(true);
  });

  test("takes a Buffer, and arrays of another realm", () => {
    const expected = [...generated.shrinkArray(src)];
    const foreign = runInNewContext("Float32Array.from(src)", { src });
    expect([...generated.shrinkArray(foreign, Buffer.alloc(length))]).toEqual(expected);
  });

  test("converts only `count` elements", () => {
    const dst = generated.shrinkArray(src, bytes().fill(0xa5), { count: length - 2 });
    expect([...dst]).toEqual([...generated.shrinkArray(src.subarray(0, -2)), 0xa5, 0xa5]);
  });
});

describe("importing", () => {
  test("needs no other module, allocates no buffer and compiles nothing", () => {
    const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
    const { outputText } = ts.transpileModule(sourceOf(suite), { compilerOptions });
    const costly = Object.getOwnPropertyNames(globalThis).filter((name) =>
      /.Array$|ArrayBuffer$|^DataView$|^WebAssembly$|^atob$|^Buffer$/.test(name),
    );
    const used = [];
    const spy = (name) =>
      new Proxy(globalThis[name], {
        get: (target, key) => (used.push(name), target[key]),
        apply: (target, _, args) => (used.push(name), target(...args)),
        construct: (target, args) => (used.push(name), new target(...args)),
      });
    const context = { exports: {}, ...Object.fromEntries(costly.map((name) => [name, spy(name)])) };

    runInNewContext(outputText, context);
    expect(used).toEqual([]);
    context.exports.shrinkArray(floats(1000));
    expect(used).toContain("WebAssembly");
  });
});

describe("WebAssembly", () => {
  test("is compiled for the first long array, and only once", async () => {
    const { shrinkArray } = await importFresh(suite);
    const watch = watchWebAssembly();
    const modulesAfter = (length) => {
      withWebAssembly(watch.api, () => shrinkArray(floats(length)));
      return watch.modules;
    };
    expect([127, 128, 5000].map(modulesAfter)).toEqual([0, 1, 1]);
  });

  test("gives way to plain JS where it is forbidden, after one attempt", async () => {
    const expected = (await importFresh(suite)).shrinkArray(floats(1000));
    const { shrinkArray } = await importFresh(suite);
    let attempts = 0;
    function Module() {
      attempts++;
      throw new WebAssembly.CompileError("refused by the content security policy");
    }
    const forbidden = Object.assign(Object.create(WebAssembly), { Module });
    for (let call = 0; call < 2; call++) {
      expect(withWebAssembly(forbidden, () => shrinkArray(floats(1000)))).toEqual(expected);
    }
    expect(attempts).toBe(1);
  });

  describe("left out of the file", () => {
    const plain = scratchSuite(CONVERSIONS, { targets: ["ts"], wasm: false });
    testBackend(plain, typescript.wasm);

    test("is missed by a golden test that expects it", async () => {
      const session = await typescript.wasm.open(plain);
      await expect(session.check(suite.subjects[0])).rejects.toThrow("without its WebAssembly");
    });
  });
});
