/** Runs generated golden tests as a user does: in a folder of their own, with no configuration. */
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { scratchFolder } from "../support/scratch.ts";
import { allBut, EACH_KIND, runAsUser, TITLES } from "../support/user-tests.ts";

// Its NaN code plays no other part, so it is easy to find in each backend's output.
const SPEC = `
formats:
  odd: { exponentBits: 5, mantissaBits: 5, nanEncoding: all-ones }
conversions:
  - { from: f32, to: odd, name: shrink }
`;
const [NAN, PLANTED] = [0x3ff, 0x3fd];

let files;
beforeAll(async () => void (files = await generate([{ path: "planted.yaml", text: SPEC }])));
const scratch = scratchFolder();
let runs = 0;

function runGolden(changes, env, output = files, cwd = undefined) {
  const changed = new Map([...output, ...Object.entries(changes)]);
  return runAsUser(join(scratch, `run ${runs++}`), changed, env, cwd);
}

function plantInText(text) {
  return text.replaceAll(`0x${NAN.toString(16)}`, `0x${PLANTED.toString(16)}`);
}

/** Changes the constant in the lanes of the embedded module, and nowhere in the JavaScript. */
function plantInWebAssembly(text) {
  return text.replace(/AGFzbQ[\w+/=]*/g, (base64) => {
    const module = Buffer.from(base64, "base64").toString("latin1");
    const lane = (value) => String.fromCharCode(value & 0xff, value >> 8);
    return Buffer.from(module.replaceAll(lane(NAN), lane(PLANTED)), "latin1").toString("base64");
  });
}

for (const [name, path, plant] of [
  ["js", "ts/planted.ts", plantInText],
  ["wasm", "ts/planted.ts", plantInWebAssembly],
  ["wgsl", "wgsl/planted.wgsl", plantInText],
  ["cuda", "cuda/planted.cuh", plantInText],
]) {
  describeBackend({ name }, `golden tests of ${TITLES[name]}`, () => {
    const env = { NARROWCAST_SKIP: allBut(name) };

    test("pass on the output, with the other backends as visible skips", () => {
      const { status, stderr, passed, skipped } = runGolden({}, env);
      expect(status, stderr).toBe(0);
      expect(passed).toEqual([`${TITLES[name]} shrink`]);
      expect(skipped).toEqual(Array(5).fill(expect.stringContaining("(skipped: NARROWCAST_SKIP)")));
    });

    test("fail on a planted constant, and name the input", () => {
      const planted = plant(files.get(path));
      expect(planted).not.toBe(files.get(path));
      const { status, stderr, failed } = runGolden({ [path]: planted }, env);
      expect(status).toBe(1);
      expect(failed).toEqual([`${TITLES[name]} shrink`]);
      expect(stderr).toMatch(/input 0x\w+ gave 0x3fd, expected 0x3ff/);
    });
  });
}

describeBackend({ name: "sanitizers" }, "the sanitizers", () => {
  test("see a shift by 32 that changes no result", () => {
    const path = "cuda/planted.cuh";
    const planted = files
      .get(path)
      .replace(/shrink_bits\(unsigned bits\) \{/, "$& volatile unsigned by = 32; by = bits >> by;");
    const { stderr } = runGolden({ [path]: planted }, { NARROWCAST_SKIP: allBut("sanitizers") });
    expect(stderr).toContain("shift exponent 32 is too large");
  });
});

const PARTIAL = `
conversions:
  - { name: one, from: f32, to: e4m3, only: scalar, scaled: true }
  - { name: few, from: f32, to: e2m1, only: vector, width: 2 }
  - { name: many, from: f16, to: e5m2, only: array, scaled: true }
  - { name: launched, from: f32, to: e5m2, only: kernel, scaled: true }
blocks:
  - { name: written, extends: nvfp4, only: quantize }
  - { name: decoded, extends: gguf_q4_0, only: dequantize }
  - { name: inner, extends: gguf_iq4_nl, only: reader }
  - { name: tiled, extends: fp8_block128, params: { group: 4 }, only: quantize }
`;

const ONE_TARGET = {
  ts: { names: "decoded few many many_amax one tiled written", mark: /withWebAssembly/ },
  wgsl: { names: "decoded few inner launched launched_amax one tiled written", mark: /GPUDevice/ },
  cuda: { names: "decoded few inner many many_amax one tiled written", mark: /#include/ },
};

function entriesIn(titles) {
  const subjects = titles.map((title) => title.split(" ").at(-1));
  return [...new Set(subjects.filter((name) => !/^(golden_|nvcc)/.test(name)))].sort().join(" ");
}

for (const [target, { names }] of Object.entries(ONE_TARGET)) {
  describeBackend({ name: target === "ts" ? "js" : target }, `the target ${target} alone`, () => {
    test("has only its own runners, and tests the forms that `only` leaves", async () => {
      const output = await generate([{ path: "some #1.yaml", text: PARTIAL }], {
        targets: [target],
      });
      const support = [...output].filter(([path]) => path.startsWith("test/support/"));
      const present = Object.entries(ONE_TARGET).filter(([, { mark }]) =>
        support.some(([, text]) => mark.test(text)),
      );
      expect(present.map(([name]) => name)).toEqual([target]);

      const { status, stderr, passed } = runGolden({}, { NARROWCAST_SKIP: "sanitizers" }, output);
      expect(status, stderr).toBe(0);
      expect(entriesIn(passed)).toBe(names);
    });
  });
}

describeBackend({ name: "js" }, "the target js", () => {
  const source = { path: "planted.yaml", text: SPEC };
  const BACKENDS = ["with", "without"].map((word) => `${word} WebAssembly shrink`);

  test("alone runs every kind of test on js/", async () => {
    const output = await generate([{ path: "some #1.yaml", text: EACH_KIND }], { targets: ["js"] });
    const { status, stderr, passed } = runGolden({}, { NARROWCAST_SKIP: "" }, output);
    expect(status, stderr).toBe(0);
    expect(passed.filter((title) => !title.startsWith("JavaScript"))).toEqual([]);
    expect(entriesIn(passed)).toBe("many many_amax matrix number record");
  });

  test("beside ts fails alone on a constant planted in js/", async () => {
    const output = await generate([source], { targets: ["ts", "js"] });
    const changes = { "js/planted.js": plantInText(output.get("js/planted.js")) };
    const { stderr, passed, failed } = runGolden(changes, { NARROWCAST_SKIP: "" }, output);
    expect(passed.sort()).toEqual(BACKENDS.map((title) => `TypeScript ${title}`));
    expect(failed.sort()).toEqual(BACKENDS.map((title) => `JavaScript ${title}`));
    expect(stderr).toMatch(/input 0x\w+ gave 0x3fd, expected 0x3ff/);
  });

  describeBackend({ name: "wgsl" }, "with wgsl", () => {
    const env = { NARROWCAST_SKIP: allBut("wgsl") };

    test("runs the kernels and readers of webgpu/ in JavaScript", async () => {
      const text = "blocks: [{ name: record, extends: gguf_q8_0, only: [dequantize, reader] }]";
      const output = await generate([{ path: "some #1.yaml", text }], { targets: ["js", "wgsl"] });
      const { status, stderr, passed } = runGolden({}, env, output);
      expect(status, stderr).toBe(0);
      expect(passed).toEqual(["WGSL record"]);
    });

    test("fails on a constant planted there", async () => {
      const output = await generate([source], { targets: ["js", "wgsl"] });
      const changes = { "webgpu/planted.js": plantInText(output.get("webgpu/planted.js")) };
      const { stderr, failed } = runGolden(changes, env, output);
      expect(failed).toEqual(["WGSL shrink"]);
      expect(stderr).toMatch(/shrinkRecord: input 0x\w+ gave 0x3fd, expected 0x3ff/);
    });
  });
});

test("a target that `only` leaves nothing is a visible skip", async () => {
  const text = "conversions: [{ from: f32, to: e4m3, only: kernel }]";
  const output = await generate([{ path: "kernel.yaml", text }], { targets: ["ts"] });
  const { status, stderr, skipped } = runGolden({}, {}, output);
  expect(status, stderr).toBe(0);
  expect(skipped).toEqual([expect.stringContaining("nothing to run")]);
});

describe("a missing tool", () => {
  const noPrograms = { PATH: "", CXX: "g++" };

  test("g++ fails the tests and says what to install; nvcc is a visible skip", () => {
    const env = { ...noPrograms, NARROWCAST_SKIP: "js,wasm,wgsl" };
    const { status, stderr, skipped } = runGolden({}, env);
    expect(status).toBe(1);
    expect(stderr).toContain("Install g++ or set CXX");
    expect(skipped).toContainEqual(expect.stringContaining("(skipped: nvcc is not on the PATH)"));
  });

  test("the package webgpu fails the tests and says how to install it", () => {
    const { status, stderr } = runGolden({}, { NARROWCAST_SKIP: allBut("wgsl") }, files, scratch);
    expect(status).toBe(1);
    expect(stderr).toContain("WGSL tests need Dawn: npm install --save-dev webgpu.");
  });

  test("may not be skipped under NARROWCAST_NO_SKIPS", () => {
    const env = { ...noPrograms, NARROWCAST_SKIP: allBut("nvcc"), NARROWCAST_NO_SKIPS: "1" };
    expect(runGolden({}, env).failed).toEqual(Object.values(TITLES));
  });
});
