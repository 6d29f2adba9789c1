// Headers of separate runs and versions in one file, and objects of different flags in one program.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { isOnPath, run } from "../../templates/golden/support/programs.ts";
import { read, ROOT, write } from "../cli/support.ts";
import { onX86 } from "../support/machines.ts";
import { scratchFolder } from "../support/scratch.ts";

const FIXTURES = join(ROOT, "test/link");
const EARLIER = ["06e9546", "059620f"];

/** Every run has the same file name, and shares f32_to_e4m3 with the others. */
const RUNS: Record<string, string> = {
  common: read(join(FIXTURES, "earlier/common.yaml")),
  scalar: "conversions: [{ from: f32, to: e4m3, only: scalar }]",
  other: `
conversions:
  - { from: f32, to: e4m3, width: [2, 4] }
  - { from: f32, to: e2m1, width: 4 }
  - { from: e4m3, to: e2m1 }
types: [{ format: e4m3 }, { format: e2m1 }]
blocks: [nvfp4, gguf_q8_0]`,
  clashing: "conversions: [{ from: f32, to: e5m2, name: f32_to_e4m3, only: scalar }]",
};

const folder = scratchFolder();
const headerOf = (name: string): string => join(folder, name, "common.cuh");
const including = (names: readonly string[]): string =>
  names.map((name) => `#include "${headerOf(name)}"\n`).join("");

beforeAll(async () => {
  for (const [name, text] of Object.entries(RUNS)) {
    const options = { targets: ["cuda"], tests: false } as const;
    const files = await generate([{ path: "common.yaml", text }], options);
    write(headerOf(name), files.get("cuda/common.cuh")!);
  }
  for (const commit of EARLIER) {
    const packed = readFileSync(join(FIXTURES, `earlier/${commit}.cuh.gz`));
    write(headerOf(commit), gunzipSync(packed).toString());
  }
});

function programOf(headers: readonly string[], checker = "check"): string {
  const macros = [
    `CHECKER ${checker}`,
    `LAUNCHER ${checker}_launches`,
    ...(headers.some((name) => EARLIER.includes(name)) ? ["HAS_RELEASE"] : []),
    ...(EARLIER.includes(headers.at(-1)!) ? ["RELEASE_COMES_LAST"] : []),
  ];
  const definitions = macros.map((macro) => `#define ${macro}\n`).join("");
  return including(headers) + definitions + read(join(FIXTURES, "neighbours.cpp"));
}

/** The linker keeps one body of each weak function, whichever flags it was built with. */
async function sharedFunctions(objects: readonly string[]): Promise<string[]> {
  const weakIn = async (object: string): Promise<string[]> =>
    (await run("nm", [object])).toString().match(/ W .*narrowcast.*/g) ?? [];
  const [first, second] = await Promise.all(objects.map(weakIn));
  return first!.filter((symbol) => second!.includes(symbol));
}

for (const compiler of ["g++", "clang++", "nvcc"]) {
  const isNvcc = compiler === "nvcc";
  const unavailable = (): string | undefined =>
    isOnPath(compiler) ? undefined : `${compiler} is not on the PATH`;
  const forHost = (...flags: string[]): string[] =>
    isNvcc ? flags.flatMap((flag) => ["-Xcompiler", flag]) : flags;
  const strict = [
    ...forHost("-Wall", "-Wextra", "-Werror"),
    ...(isNvcc ? ["-Werror=all-warnings"] : []),
  ];
  const compile = async (name: string, source: string, flags: string[]): Promise<string> => {
    // nvcc names an unnamed namespace partly after its file, so every source has the same name.
    const [file, object] = [
      join(folder, isNvcc ? "main.cu" : "main.cpp"),
      join(folder, `${name}.o`),
    ];
    write(file, source);
    await run(compiler, ["-std=c++17", ...flags, "-c", file, "-o", object]);
    return object;
  };
  const outputOf = async (...objects: string[]): Promise<string> => {
    await run(compiler, [...objects, "-o", join(folder, "program")]);
    return (await run(join(folder, "program"), [])).toString();
  };
  const backend = { name: isNvcc ? "nvcc" : "cuda", unavailable };

  describeBackend(backend, `${compiler} takes`, () => {
    test.for([
      "common other common",
      "scalar other common",
      ...EARLIER.flatMap((commit) => [`${commit} other`, `other ${commit}`]),
    ])("the headers %s", async (order) => {
      const source = `${programOf(order.split(" "))}\nint main() { check(); }`;
      expect(await outputOf(await compile("together", source, strict))).toBe("checked\n");
    });

    test("one name with two meanings, but not a call to it", async () => {
      const source = including(["scalar", "clashing"]);
      await compile("clash", source, strict);
      const call = "unsigned code = narrowcast::f32_to_e4m3(1.0f);";
      await expect(compile("clash", source + call, [])).rejects.toThrow(/ambiguous|more than one/);
    });

    test("no cast of the first release to a later type", async () => {
      const cast = (type: string): string =>
        `${including([EARLIER[0]!, "other"])}auto number = narrowcast::cast<narrowcast::${type}>(1.0f);`;
      await compile("cast", cast("e4m3_t"), []);
      await expect(compile("cast", cast("e2m1_t"), [])).rejects.toThrow(/error.*cast/);
    });
  });

  describeBackend(onX86(backend), `objects of ${compiler}`, () => {
    const WIDE = forHost("-mavx2", "-mf16c");
    const MAIN = "\nvoid wide();\nint main(int count, char**) { if (count > 1) wide(); plain(); }";
    const objectsOf = async (headers: string[], flags: string[]): Promise<string[]> => [
      await compile("wide", programOf(headers, "wide"), [...flags, ...WIDE]),
      await compile("plain", programOf(headers, "plain") + MAIN, flags),
    ];

    test.for(["-O0", "-O2"])("share no function at %s, and link", async (level) => {
      const objects = await objectsOf(["common", "other"], [level, ...strict]);
      expect(await sharedFunctions(objects)).toEqual([]);
      expect(await outputOf(...objects)).toBe("checked\n");
    });

    test("did share functions in the first release", async () => {
      const shared = await sharedFunctions(await objectsOf([EARLIER[0]!, "other"], []));
      expect(shared).toContainEqual(expect.stringContaining("f32_to_e4m3_array"));
    });
  });
}
