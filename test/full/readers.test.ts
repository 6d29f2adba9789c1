// WGSL readers and the forms on f16: planted faults, shader-f16, and a second compiler.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { blockSuite } from "../blocks/scratch.ts";
import { read, ROOT } from "../cli/support.ts";
import { edited } from "../proof/support.ts";
import { RUNNERS } from "../support/runners.ts";
import { scratchFolder } from "../support/scratch.ts";
import { compileInDeno } from "../webgpu/deno.ts";

describeBackend({ name: "wgsl" }, "WGSL readers", () => {
  describe.for([
    [
      "an exact value that is off in its last place",
      "gguf_q8_0",
      "steps * factor",
      "$& * 1.0000001f",
    ],
    [
      "a rounded value that is further off",
      "gguf_q4_k",
      "- dmin_times_m;",
      "- dmin_times_m * 1.000001f;",
    ],
    [
      "a subnormal scale that is taken for a normal one",
      "gguf_q4_0",
      /min\(as_normal,[^)]+\)/,
      "as_normal",
    ],
  ])("%s", ([, format, place, edit]) => {
    const suite = blockSuite(`blocks: [${format}]`, undefined, { targets: ["wgsl"] });
    test("is caught", async () => {
      const path = join(suite.folder, "webgpu/scratch.ts");
      writeFileSync(path, edited(read(path), place, edit));
      const session = await RUNNERS.blocks.wgsl.open(suite);
      await expect(session.check(suite.subjects[0])).rejects.toThrow(/read_x32: value \d+/);
    });
  });

  const folder = scratchFolder();
  test("every shipped file compiles under naga, and a broken one does not", async () => {
    const root = join(ROOT, "generated/readers");
    const paths = readdirSync(root, { recursive: true }).filter((path) => path.endsWith(".wgsl"));
    const shaders = paths.map((path) => {
      const text = read(join(root, path));
      const variables = text
        .split("\n\n")[0]
        .split("declares")[1]
        .match(/(?<=`)\w+(?=`)/g);
      const declare = (name, at) => `@group(0) @binding(${at}) var<storage> ${name}: array<u32>;`;
      return text + variables.map(declare).join("\n");
    });
    expect(shaders.length).toBeGreaterThan(40);
    const errors = await compileInDeno(folder, [...shaders, `${shaders[0]} fn a() -> u32 {}`]);
    expect(errors).toEqual([...shaders.map(() => null), expect.any(String)]);
  });
});
