/** `output` in a spec, and the commands that headers give. */
import { appendFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { inScratchFolder, narrowcast, read, tree, write } from "./support.ts";

inScratchFolder();

const ONE = "conversions: [{ from: f32, to: e4m3, only: scalar }]\n";
const SHADERS = "targets: [wgsl], tests: false";

async function succeed(line, ...more) {
  const { status, stdout, stderr } = await narrowcast(line, ...more);
  expect(status, stderr).toBe(0);
  return stdout;
}

const optionsIn = (folder) => JSON.parse(read(`${folder}/manifest.json`)).specs[0].options;

describe("output", () => {
  test("needs no flags, and starts at the spec wherever the command runs", async () => {
    write("a/b.yaml", `output: { dir: ..\\vendor, ${SHADERS}, wgslPrefix: nc_ }\n${ONE}`);
    await succeed("generate a/b.yaml");
    expect(read("vendor/wgsl/b.wgsl")).toContain("fn nc_f32_to_e4m3_bits(");
    const before = tree();
    expect(Object.keys(before).sort()).toEqual([
      "a",
      "a/b.yaml",
      "vendor",
      "vendor/manifest.json",
      "vendor/webgpu",
      "vendor/webgpu/b.ts",
      "vendor/wgsl",
      "vendor/wgsl/b.wgsl",
    ]);
    process.chdir("a");
    await succeed("generate b.yaml --check");
    await succeed("generate .");
    expect(tree("..")).toEqual(before);
  });

  test("gives way to each flag", async () => {
    write(
      "a.yaml",
      `output: { dir: one, ${SHADERS}, wasm: false, wgslPrefix: p_, wgslF16: true }\n${ONE}`,
    );
    await succeed(
      "generate a.yaml --out two --target ts --tests --wasm --no-wgsl-f16 --wgsl-prefix",
      "",
    );
    expect(existsSync("one")).toBe(false);
    expect(optionsIn("two")).toEqual({
      targets: ["ts"],
      tests: true,
      wasm: true,
      cudaNamespace: "narrowcast",
      wgslPrefix: "",
    });
  });

  test("sends the specs of one run to their own folders, with shared definitions", async () => {
    write("specs/formats.yaml", "formats: { i6: { integerBits: 6 } }\n");
    for (const name of ["a", "b"]) {
      write(
        `specs/${name}.yaml`,
        `output: { dir: ../${name}, ${SHADERS} }\nconversions: [{ from: f32, to: i6 }]\n`,
      );
    }
    await succeed("generate");
    await succeed("generate --check");
    expect(
      ["a/wgsl/a.wgsl", "b/wgsl/b.wgsl", "a/wgsl/b.wgsl", "generated"].map(existsSync),
    ).toEqual([true, true, false, false]);

    write("specs/a.yaml", read("specs/a.yaml").replace("f32", "f16"));
    write("specs/b.yaml", read("specs/b.yaml").replace("i6", "i7"));
    const before = tree();
    expect((await narrowcast("generate")).status).toBe(2);
    expect(tree()).toEqual(before);
  });

  test.each(["", "conversions: [{ from: f32, to: i6 }]\n"])(
    "keeps a folder's block from another's of that name, with %j",
    async (borrowing) => {
      const spec = (bits) => `output: { dir: ., ${SHADERS} }
blocks:
  - { name: q, record: { values: 1, bytes: 1 }, value: "bits(0, 0, ${bits})" }
  - { extends: q, name: w }
`;
      write("a/one.yaml", `${spec(3)}formats: { i6: { integerBits: 6 } }\n`);
      write("b/one.yaml", spec(4) + borrowing);
      await succeed("generate a b");
      const [{ blocks }] = JSON.parse(read("b/manifest.json")).specs;
      expect(blocks.map(({ value }) => value)).toEqual(["bits(0, 0, 4)", "bits(0, 0, 4)"]);
    },
  );

  test("is followed by the library, below its options", async () => {
    const sources = [{ path: "a.yaml", text: `output: { dir: x, ${SHADERS} }\n${ONE}` }];
    expect([...(await generate(sources)).keys()]).toEqual([
      "wgsl/a.wgsl",
      "webgpu/a.ts",
      "manifest.json",
    ]);
    expect([...(await generate(sources, { targets: ["ts"] })).keys()]).toContain("ts/a.ts");
  });

  test.each([
    ["{ target: wgsl }", /1:\d+: output.target: unknown key[^]*Did you mean "targets"/],
    ["{ targets: [wgls] }", /output.targets\[0\]: [^]*Did you mean "wgsl"/],
    ["{ targets: [] }", /output.targets: an empty list/],
    ["{ tests: maybe }", /output.tests: [^]*true or false/],
    ["{ dir: [a] }", /output.dir: a list/],
    ["{ cudaNamespace: class }", /output.cudaNamespace: "class" cannot be a CUDA namespace/],
    ["{ wgslPrefix: 9 }", /output.wgslPrefix: "9" cannot be a WGSL prefix/],
    ["vendor", /output: "vendor" is not valid here[^]*a mapping of dir/],
  ])("refuses %s where it stands", async (output, reason) => {
    write("a.yaml", `output: ${output}\n${ONE}`);
    expect(await narrowcast("generate a.yaml")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(reason),
    });
    expect(Object.keys(tree())).toEqual(["a.yaml"]);
  });
});

describe("add", () => {
  test("starts a spec that later commands find, in a project that has only src", async () => {
    write("src/main.js", "");
    write("node_modules/narrowcast/spec.schema.json", "{}");
    await succeed("add f32:e4m3 --target wgsl --no-tests");
    await succeed("add e4m3:f32 e2m1 --wgsl-prefix nc_");
    expect(read("src/narrowcast/narrowcast.yaml")).toBe(
      `# yaml-language-server: $schema=../../node_modules/narrowcast/spec.schema.json
# After an edit, run this here or in a folder above: npx narrowcast generate
output: { dir: ., targets: [wgsl], tests: false, wgslPrefix: nc_ }
conversions:
  - { from: f32, to: e4m3 }
  - { from: e4m3, to: f32 }
types:
  - { format: e2m1 }
`,
    );
    expect(await succeed("add e2m1")).toContain("nothing new");
    expect(await succeed("generate --check")).toContain("up to date");
  });

  test("writes a spec that is generated beside those in specs, and may borrow from them", async () => {
    await succeed("add f32:e4m3 --target wgsl --no-tests");
    write(
      "specs/mine.yaml",
      `output: { targets: "wgsl,js", tests: no }\nformats: { i6: { integerBits: 6 } }\n`,
    );
    await succeed("add f32:i6");
    appendFileSync("narrowcast/narrowcast.yaml", "  - { from: i6, to: f32 }\n");
    expect((await narrowcast("generate --check")).stderr).toContain(
      "narrowcast/wgsl/narrowcast.wgsl",
    );
    await succeed("generate");
    expect(read("narrowcast/wgsl/narrowcast.wgsl")).toContain("fn i6_to_f32(");
  });

  test("asks which of several specs is meant, while generate takes them all", async () => {
    for (const out of ["a", "b"])
      await succeed(`add f32:e4m3 --out ${out} --target wgsl --no-tests`);
    expect(await narrowcast("add f32:f16")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("--spec"),
    });
    for (const out of ["a", "b"])
      appendFileSync(`${out}/narrowcast.yaml`, "formats: { i6: { integerBits: 6 } }\n");
    expect((await narrowcast("describe e4m4")).stderr).toContain('unknown format or block "e4m4"');
    expect(await succeed("describe i6")).toContain("6-bit");
    expect(await succeed("generate")).toMatch(/^a: 0 files written.*\nb: 0 files written/);
  });

  test.each([
    "output: { dir: old, targets: [ts] } # Ours.\n",
    "output:\r\n  targets:\r\n    - ts\r\n  # Ours.\r\n  dir: old\r\nconversions: []\r\n",
    "  output:\n    tests: yes # Ours.\n  conversions: []\n",
  ])("records its flags in %j", async (text) => {
    write("mine.yaml", text);
    await succeed("add f32:e4m3 --spec mine.yaml --target wgsl --no-tests --out", "a, #b}");
    expect(read("mine.yaml")).toContain("# Ours.");
    expect(await succeed("generate mine.yaml --check")).toContain("a, #b}: 3 files up to date");
  });

  test("gives a spec of the first release the output of its last run", async () => {
    write("v/narrowcast.yaml", `# After an edit, run this here.\n${ONE}`);
    await succeed("generate v --out v --target wgsl --no-tests");
    expect((await narrowcast("generate")).stderr).toMatch(
      /v.narrowcast.yaml does not say[^]*targets: \[wgsl\]/,
    );
    await succeed("add e4m3:f32");
    expect(read("v/narrowcast.yaml")).toContain(
      `here.\noutput: { dir: ., ${SHADERS} }\nconversions`,
    );
  });

  test.each([
    ["e2m1 --width 2", "--width is for conversions"],
    ["e2m1 --rounding stochastic", "cannot round stochastically"],
    ["e2m1 e3m2 --name both", "taken by a different type"],
  ])("refuses the type %s", async (args, reason) => {
    expect(await narrowcast(`add ${args}`)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(reason),
    });
    expect(tree()).toEqual({});
  });
});

describe("a header's command", () => {
  /** Runs it where the header says, with `file` spoilt, and expects the whole tree back. */
  async function expectToRegenerate(file) {
    const [top, before] = [process.cwd(), tree()];
    const [, place, command] = /run (.*): `npx narrowcast (.*)`/.exec(read(file));
    const landmark = place === "in the package root" ? "package.json" : "manifest.json";
    let folder = dirname(file);
    while (!existsSync(`${folder}/${landmark}`)) folder = dirname(folder);
    rmSync(file);
    process.chdir(folder);
    await succeed("", ...split(command));
    process.chdir(top);
    expect(tree()).toEqual(before);
    return command;
  }

  test("is the same in every file of a spec", async () => {
    write("package.json", '{ "type": "module" }');
    write(
      "specs/a.yaml",
      "conversions: [{ from: f32, to: e4m3, scaled: true }]\ntypes: [{ format: u2 }]\nblocks: [gguf_q8_0]\n",
    );
    await succeed("generate --out src/v --target ts,js,wgsl,cuda --wgsl-f16");
    const own = JSON.parse(read("src/v/manifest.json")).specs[0].files.filter(
      (path) => !path.startsWith("test/support/"),
    );
    const command =
      "`npx narrowcast generate specs/a.yaml --out src/v --target ts,js,wgsl,cuda --wgsl-f16`";
    expect(own.length).toBeGreaterThan(15);
    expect(own.filter((path) => !read(`src/v/${path}`).slice(0, 500).includes(command))).toEqual(
      [],
    );
  });

  test("has the flags that differ from the spec's, and no others", async () => {
    write("package.json", "{}");
    write(
      "a.yaml",
      `output: { dir: v, targets: cuda, wasm: false, wgslPrefix: p_, wgslF16: true }\n${ONE}`,
    );
    await succeed(
      "generate a.yaml --out v --no-tests --wasm --no-wgsl-f16 --cuda-namespace a::b --wgsl-prefix",
      "",
    );
    expect(await expectToRegenerate("v/cuda/a.cuh")).toBe(
      "generate a.yaml --no-tests --wasm --cuda-namespace a::b --wgsl-prefix '' --no-wgsl-f16",
    );
  });

  test("names the specs that lend to it, theirs too, and generates none of them", async () => {
    write("package.json", "{}");
    write("specs/a.yaml", "formats: { i6: { integerBits: 6 } }\n");
    write(
      "specs/b.yaml",
      "blocks: [{ name: base, record: { values: 1, bytes: 1 }, value: 'i6(bits(0, 0, 6))' }]\n",
    );
    write("specs/c.yaml", `formats: { i7: { integerBits: 7 } }\n${ONE}`);
    write("specs/d.yaml", "blocks: [{ extends: base, name: mine }]\n");
    await succeed("generate --target wgsl --no-tests");
    expect(await expectToRegenerate("generated/webgpu/d.ts")).toBe(
      "generate specs/d.yaml --using specs/a.yaml --using specs/b.yaml --target wgsl --no-tests",
    );
  });

  test.each(["it's $HOME `x` *", "-a", `long ${"name ".repeat(30)}`])(
    "survives a folder named %j",
    async (name) => {
      write("package.json", "{}");
      write(`${name}/a.yaml`, ONE);
      await succeed("generate --target wgsl --no-tests --out", `./${name}/out`, `./${name}`);
      await expectToRegenerate(`${name}/out/wgsl/a.wgsl`);
    },
  );

  test("stays a comment whatever the path holds", async () => {
    write("package.json", "{}");
    write("a\nfn planted() {}\u2028\\/a.yaml", ONE);
    await succeed("generate . --target wgsl --no-tests");
    expect(
      read("generated/wgsl/a.wgsl")
        .split(/[\n\u2028]/)
        .filter((line) => line.includes("planted")),
    ).toEqual([expect.stringMatching(/^\/\/ To regenerate.*`npx .*`$/)]);
  });

  test("works outside any package, and after the project has moved", async () => {
    write("old/specs/a.yaml", ONE);
    await succeed("generate old/specs --out old/out --target wgsl --no-tests");
    renameSync("old", "new");
    await expectToRegenerate("new/out/wgsl/a.wgsl");
  });
});
