import { spawnSync } from "node:child_process";
import { cpSync, existsSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { ProgressBar } from "../../generator/cli/progress.ts";
import {
  NODE_ARGS,
  inScratchFolder,
  narrowcast,
  read,
  specOf,
  start,
  tree,
  write,
} from "../cli/support.ts";

inScratchFolder();

// One light target is enough to test the handling of files.
const QUICK = "--target wgsl --no-tests";
const generate = (args = "") => narrowcast(`generate ${QUICK} ${args}`);
const manifest = () => JSON.parse(read("generated/manifest.json"));

async function expectStatus(args, status) {
  const result = await generate(args);
  expect(result.status, result.stderr).toBe(status);
  return result;
}

async function expectRefusal(args, reason) {
  const before = tree();
  const { stderr } = await expectStatus(args, 2);
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(tree()).toEqual(before);
}

beforeEach(() => {
  write("specs/a.yaml", specOf("f32:e4m3"));
  write("specs/more/b.yml", specOf("f32:e2m1"));
});

describe("writing", () => {
  test("gives one file for each spec that asks for code, and a manifest", async () => {
    write("specs/only-formats.json", '{ "formats": { "i6": { "integerBits": 6 } } }');
    write("specs/notes.txt", "not a spec");
    write("specs/._a.yaml", "\0");
    await expectStatus("", 0);
    expect(Object.keys(tree("generated/wgsl")).sort()).toEqual(["a.wgsl", "b.wgsl"]);
    expect(manifest()).toMatchObject({
      version: 1,
      specs: [
        {
          source: "../specs/a.yaml",
          files: expect.arrayContaining(["wgsl/a.wgsl"]),
          conversions: [
            {
              ...{ name: "f32_to_e4m3", rounding: "nearest-even", overflow: "saturate" },
              symbols: { wgsl: expect.arrayContaining(["f32_to_e4m3_bits", "f32_to_e4m3_x4"]) },
            },
          ],
        },
        { source: "../specs/more/b.yml" },
      ],
    });
  });

  test("leaves current files untouched, in any order of arguments and from any folder", async () => {
    await expectStatus("", 0);
    const stamps = () =>
      ["manifest.json", "wgsl/a.wgsl"].map((f) => statSync(`generated/${f}`).ino);
    const before = stamps();
    await expectStatus("specs/more specs/a.yaml specs", 0);
    process.chdir("specs");
    await expectStatus(". --out ../generated", 0);
    process.chdir("..");
    expect(stamps()).toEqual(before);
  });

  test("gives a package's specs the same manifest wherever the output goes", async () => {
    write("project/package.json", "{}");
    cpSync("specs", "project/specs", { recursive: true });
    await expectStatus("project/specs --out project/src/generated", 0);
    await expectStatus("project/specs --out elsewhere", 0);
    await expectStatus("project/specs --out project/generated", 0);
    expect(tree("elsewhere")).toEqual(tree("project/generated"));
    // Within the package, a header's command names its folder.
    expect(read("project/src/generated/manifest.json")).toBe(read("elsewhere/manifest.json"));
  });

  test("does not take its own output for specs", async () => {
    await expectStatus(". --out .", 0);
    await expectStatus(". --out . --check", 0);
  });

  test("sets the WGSL prefix and the CUDA namespace", async () => {
    await expectStatus("--target CUDA --wgsl-prefix nc_ --cuda-namespace acme::num", 0);
    expect(read("generated/wgsl/a.wgsl")).toContain("fn nc_f32_to_e4m3_bits(");
    expect(read("generated/cuda/a.cuh")).toContain("namespace acme::num");
  });
});

describe("a refused run changes nothing", () => {
  test("on a bad spec", async () => {
    await expectStatus("", 0);
    write("specs/a.yaml", specOf("f32:e5m2"));
    write("specs/more/b.yml", specOf("f32:e2m1", "f32:e4n3"));
    await expectRefusal("", 'b.yml:3:18: conversions[1].to: unknown format "e4n3"');
  });

  test.each([
    ["nowhere", "no spec file or folder at nowhere"],
    ["--target wgls", 'Did you mean "wgsl"?'],
    ["--chekc", "Did you mean --check?"],
    ["--check --watch", "cannot be used with"],
    ["--cuda-namespace class", "cannot be a CUDA namespace"],
    ["--cuda-namespace a{}", "cannot be a CUDA namespace"],
    ["--wgsl-prefix 9", "cannot be a WGSL prefix"],
    ["--out specs/a.yaml", "is not a folder"],
    ["--out specs/a.yaml/below", "ENOTDIR"],
  ])("with %s", (args, reason) => expectRefusal(args, reason));

  test("on a folder without specs", async () => {
    write("empty/readme.txt", "");
    await expectRefusal("empty", "no .yaml, .yml or .json file");
  });

  test.each(["wgsl/b.wgsl", "manifest.json"])("when the user's %s is in the way", async (path) => {
    write(`generated/${path}`, '{ "mine": true }');
    await expectRefusal("", `generated/${path}`);
  });

  test("when a link is in the way", async () => {
    await expectStatus("", 0);
    write("mine.wgsl", "// mine");
    rmSync("generated/wgsl/a.wgsl");
    symlinkSync("../../mine.wgsl", "generated/wgsl/a.wgsl");
    await expectRefusal("", "will not overwrite");
  });

  test("when another spec of the same name owns the files", async () => {
    await expectStatus("", 0);
    write("other/a.yaml", specOf("f32:f16"));
    await expectRefusal("other", "would replace the files");
  });

  test("when the disk fills up", async () => {
    await expectStatus("", 0);
    write("specs/a.yaml", specOf("f32:f16", "f32:e5m2", "f32:bf16", "f32:e3m4"));
    const before = tree();
    // A limit on the size of files makes a write fail half way, as a full disk does.
    const script = `trap "" XFSZ; ulimit -f 2; exec "$@" generate --target wgsl,cuda --no-tests`;
    const run = spawnSync("bash", ["-c", script, "-", process.execPath, ...NODE_ARGS], {
      encoding: "utf8",
      env: { ...process.env, TSX_DISABLE_CACHE: "1" },
    });
    expect([run.status, run.stderr]).toEqual([2, expect.stringContaining("cannot write")]);
    expect(tree()).toEqual(before);
  });
});

describe("removal", () => {
  beforeEach(() => expectStatus("", 0));
  const shaders = () => Object.keys(tree("generated/wgsl")).sort();

  test("spares the specs that the run was not given", async () => {
    rmSync("specs/more/b.yml");
    await expectStatus("specs/a.yaml", 0);
    expect(shaders()).toEqual(["a.wgsl", "b.wgsl"]);
    expect(manifest().specs).toHaveLength(2);
  });

  test("takes the files of a spec gone from a given folder, and no others", async () => {
    write("generated/wgsl/mine.wgsl", "// mine");
    rmSync("specs/more/b.yml");
    await expectStatus("specs/more", 0);
    expect(shaders()).toEqual(["a.wgsl", "mine.wgsl"]);
  });

  test("takes the files of a spec that has stopped asking for code", async () => {
    write("specs/a.yaml", "conversions:");
    await expectStatus("specs/a.yaml", 0);
    expect(shaders()).toEqual(["b.wgsl"]);
  });

  test("takes a dropped target's files, and their emptied folder", async () => {
    await narrowcast("generate --target cuda --no-tests");
    expect(Object.keys(tree("generated")).sort()).toEqual([
      "cuda",
      "cuda/a.cuh",
      "cuda/b.cuh",
      "manifest.json",
    ]);
  });

  test("keeps a file that specs share until its last owner goes", async () => {
    const withTests = (args) => narrowcast(`generate --target wgsl ${args}`);
    await withTests("");
    const [a, b] = manifest().specs;
    const shared = a.files.filter((path) => b.files.includes(path));
    const present = () => shared.filter((path) => existsSync(`generated/${path}`));
    expect(shared).not.toEqual([]);
    await expectStatus("specs/a.yaml", 0);
    expect(present()).toEqual(shared);
    await expectStatus("specs/more", 0);
    expect(present()).toEqual([]);
  });

  test("lets a moved spec keep its files", async () => {
    renameSync("specs/a.yaml", "a.yaml");
    await expectStatus("a.yaml", 0);
    expect(manifest().specs.map(({ source }) => source)).toEqual([
      "../a.yaml",
      "../specs/more/b.yml",
    ]);
  });

  test("spares a generated file that the user has made their own", async () => {
    write("generated/wgsl/b.wgsl", "// rewritten by hand");
    rmSync("specs/more/b.yml");
    await expectStatus("", 0);
    expect(read("generated/wgsl/b.wgsl")).toBe("// rewritten by hand");
  });

  test("never leaves the output folder, whatever the manifest says", async () => {
    cpSync("generated/wgsl/a.wgsl", "vendored.wgsl");
    write(
      "generated/manifest.json",
      read("generated/manifest.json").replace("wgsl/a", "../vendored"),
    );
    await expectStatus("", 0);
    expect(existsSync("vendored.wgsl")).toBe(true);
  });
});

describe("--check", () => {
  beforeEach(() => expectStatus("", 0));

  test("passes on current files, even checked out with CRLF", async () => {
    write("generated/wgsl/a.wgsl", read("generated/wgsl/a.wgsl").replaceAll("\n", "\r\n"));
    write("generated/wgsl/mine.wgsl", "// mine");
    await expectStatus("--check", 0);
    await expectStatus("--check specs/a.yaml", 0);
  });

  test.each([
    ["stale", "wgsl/a.wgsl", () => write("specs/a.yaml", specOf("f32:e5m2"))],
    ["stale", "wgsl/a.wgsl", () => write("generated/wgsl/a.wgsl", "")],
    ["missing", "wgsl/b.wgsl", () => rmSync("generated/wgsl/b.wgsl")],
    ["orphaned", "wgsl/b.wgsl", () => rmSync("specs/more", { recursive: true })],
    ["missing", "manifest.json", () => rmSync("generated/manifest.json")],
    [
      "stale",
      "manifest.json",
      () => write("generated/manifest.json", `<<<<<<< ours\n${read("generated/manifest.json")}`),
    ],
  ])("reports a %s %s, which a run mends", async (kind, path, damage) => {
    damage();
    const before = tree();
    const { stderr } = await expectStatus("--check", 1);
    expect(stderr).toMatch(new RegExp(`^${kind} +generated/${path}$`, "m"));
    expect(tree()).toEqual(before);
    await expectStatus("", 0);
    await expectStatus("--check", 0);
  });

  test("reports a generated file that no spec owns, which a run leaves alone", async () => {
    cpSync("generated/wgsl/a.wgsl", "generated/wgsl/copy.wgsl");
    expect((await expectStatus("--check", 1)).stderr).toMatch(/orphaned +generated\/wgsl\/copy/);
    await expectStatus("", 0);
    expect(existsSync("generated/wgsl/copy.wgsl")).toBe(true);
  });
});

// The process ends itself at its nth rename: the first is the manifest's.
test.each([1, 2])("the next run recovers from a kill at rename %i", async (nth) => {
  await expectStatus("", 0);
  write("specs/a.yaml", specOf("f32:e5m2"));
  renameSync("specs/more/b.yml", "specs/c.yaml");
  await expectStatus("--out clean", 0);
  const whole = [...Object.values(tree("generated")), ...Object.values(tree("clean"))];
  write(
    "die.cjs",
    `const fs = require("node:fs"), rename = fs.renameSync;
    let count = 0;
    fs.renameSync = (from, to) => {
      if (to.startsWith("generated") && ++count === ${nth}) process.kill(process.pid, "SIGKILL");
      rename(from, to);
    };
    require("node:module").syncBuiltinESMExports();`,
  );
  const args = ["--require", "./die.cjs", ...NODE_ARGS, "generate", ...QUICK.split(" ")];
  expect(spawnSync(process.execPath, args).signal).toBe("SIGKILL");
  for (const text of Object.values(tree("generated"))) expect(whole).toContain(text);
  await expectStatus("", 0);
  expect(tree("generated")).toEqual(tree("clean"));
});

describe("formula blocks", () => {
  const spec = (offset, group) => `blocks:
  - name: mine
    record: { values: 32, bytes: 16 }
    value: bits(0, 4*i, 4) - ${offset}
  - { extends: awq_int4, params: { group: ${group} } }
`;

  test("go stale when a field or a param changes", async () => {
    write("specs/a.yaml", spec(8, 32));
    await expectStatus("", 0);
    await expectStatus("--check", 0);
    for (const text of [spec(7, 32), spec(8, 64)]) {
      write("specs/a.yaml", text);
      expect((await expectStatus("--check", 1)).stderr).toMatch(/stale +generated.webgpu.a\.ts/);
    }
  });

  test("are refused at the fault, with nothing written", async () => {
    write("specs/a.yaml", spec("zero", 32));
    await expectRefusal("", 'a.yaml:4:30: blocks[0].value: unknown name "zero"');
  });

  test("lose the files that only leaves empty", async () => {
    const only = (form) => `blocks: [{ extends: gguf_iq4_nl, only: ${form} }]`;
    write("specs/a.yaml", only("[reader, dequantize]"));
    await expectStatus("", 0);
    expect(existsSync("generated/wgsl/a.wgsl")).toBe(true);
    write("specs/a.yaml", only("dequantize"));
    await expectStatus("", 0);
    expect(existsSync("generated/wgsl/a.wgsl")).toBe(false);
    await expectStatus("--check", 0);
  });
});

test("--watch survives a broken spec and sees new files", async () => {
  const { child, exited, output } = start(`generate --watch ${QUICK}`);
  const soon = (check) => vi.waitFor(check, { timeout: 60_000 });
  try {
    await soon(() => expect(read("generated/wgsl/a.wgsl")).toContain("f32_to_e4m3"));
    write("specs/a.yaml", "conversions: [");
    await soon(() => expect(output()).toContain("a.yaml:1:"));
    write("specs/a.yaml", specOf("f32:e5m2"));
    await soon(() => expect(read("generated/wgsl/a.wgsl")).toContain("f32_to_e5m2"));
    write("specs/a.yaml", "blocks: [{ extends: gptq_int4, params: { group: 0 } }]");
    await soon(() => expect(output()).toContain("the divisor is 0"));
    write("specs/a.yaml", "blocks: [awq_int4]");
    await soon(() => expect(read("generated/webgpu/a.ts")).toContain("awqInt4Dequantize"));
    write("specs/new/c.yaml", specOf("f32:f16"));
    await soon(() => expect(read("generated/wgsl/c.wgsl")).toContain("f32_to_f16"));
  } finally {
    child.kill();
    await exited;
  }
});

test.each([true, false])("progress shows once a run is long, if on a terminal (%s)", (isTTY) => {
  vi.useFakeTimers();
  const written = [];
  const bar = new ProgressBar({ isTTY, write: (text) => written.push(text) });
  bar.update(0.1, "a.yaml");
  vi.advanceTimersByTime(1000);
  bar.update(0.5, "a.yaml");
  bar.clear();
  vi.useRealTimers();
  expect(written).toEqual(isTTY ? [expect.stringContaining("50% a.yaml"), "\r\x1b[K"] : []);
});
