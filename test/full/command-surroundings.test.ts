// The commands among damaged files, links, limits and other runs.
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  renameSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { bundle } from "../../tools/package/bundle.ts";
import { generate as generateFiles } from "../../generator/index.ts";
import { run } from "../../templates/golden/support/programs.ts";
import {
  inScratchFolder,
  narrowcast,
  NODE_ARGS,
  read,
  ROOT,
  specOf,
  start,
  tree,
  write,
} from "../cli/support.ts";

inScratchFolder();

const QUICK = "--target wgsl --no-tests";
const MANIFEST = "generated/manifest.json";
const generate = (args = "") => narrowcast(`generate ${QUICK} ${args}`);
const add = (args) => narrowcast(`add ${QUICK} ${args}`);
const done = { status: 0, stderr: "" };
const refused = (reason) => ({ status: 2, stderr: expect.stringMatching(reason) });
const namesIn = (path) =>
  JSON.parse(read(path)).specs.flatMap(({ conversions }) => conversions.map(({ name }) => name));

describe("a damaged manifest", () => {
  const withOptions = (options) => (text) =>
    text.replace(/"options": \{[^}]*\}/, `"options": ${options}`);
  const DAMAGE = {
    "zero-filled": (text) => "\0".repeat(text.length),
    "zero-filled at the start": (text) => "\0".repeat(64) + text.slice(64),
    "cut within its mark": (text) => text.slice(0, 25),
    "cut after its mark": (text) => text.slice(0, 300),
    "overwritten with noise": () => "\x89PNG\x1a",
    "with a number for targets": withOptions('{ "targets": 7 }'),
    "with a number for a namespace": withOptions('{ "cudaNamespace": 7 }'),
    "with no options": withOptions("null"),
  };

  test.for(Object.entries(DAMAGE))(
    "%s is rebuilt by generate and add, and passed over by prove",
    async ([, damage]) => {
      write("specs/a.yaml", specOf("i4:i8"));
      await generate();
      const whole = tree();
      for (const rebuild of [
        () => generate(),
        () => add("i4:i8 --spec specs/a.yaml --out generated"),
      ]) {
        write(MANIFEST, damage(read(MANIFEST)));
        expect(await narrowcast("prove --no-cache")).toMatchObject(done);
        expect(await rebuild()).toMatchObject(done);
        expect(tree()).toEqual(whole);
      }
    },
  );

  test("is rebuilt when it is all that a crash has left", async () => {
    write("specs/a.yaml", specOf("i4:i8"));
    write(MANIFEST, "\0".repeat(4096));
    expect(await generate()).toMatchObject(done);
  });

  test("is not another tool's, even one that is not strict JSON", async () => {
    write("specs/a.yaml", specOf("i4:i8"));
    write(MANIFEST, '// Mine.\n{ "name": "app" }');
    expect(await generate()).toMatchObject(refused("will not overwrite"));
  });
});

describe("a linked folder in the output", () => {
  test("lets no manifest remove a file outside", async () => {
    write("specs/a.yaml", specOf("f32:e4m3"));
    await generate();
    cpSync("generated/wgsl", "vendored", { recursive: true });
    symlinkSync("../vendored", "generated/link");
    write(MANIFEST, read(MANIFEST).replace('"wgsl/a.wgsl"', '"link/a.wgsl", $&'));
    expect(await generate()).toMatchObject(done);
    expect(existsSync("vendored/a.wgsl")).toBe(true);
  });

  test("lets nothing be written outside, though the output itself may be a link", async () => {
    write("specs/a.yaml", specOf("f32:e4m3"));
    for (const folder of ["generated", "elsewhere"]) mkdirSync(folder);
    symlinkSync("../elsewhere", "generated/wgsl");
    expect(await generate()).toMatchObject(refused("a linked folder leads these files out"));
    expect(tree("elsewhere")).toEqual({});
    expect(await generate("--out generated/wgsl")).toMatchObject(done);
  });
});

test.for([false, true])(
  "a spec's long name is refused, and nothing is written (over earlier output: %s)",
  async (isLater) => {
    write("specs/a.yaml", specOf("f32:e4m3"));
    if (isLater) await narrowcast("generate --target ts");
    write(`specs/${"n".repeat(250)}.yaml`, specOf("f32:e5m2"));
    const before = tree();
    expect(await narrowcast("generate --target ts")).toMatchObject(
      refused(/name too long[^]*shorten its file name/),
    );
    expect(tree()).toEqual(before);
  },
);

test.runIf(process.platform === "linux")(
  "under ulimit -v, the built command names the limit, and its advice works",
  async () => {
    write("specs/a.yaml", specOf("f32:e4m3"));
    const limited = (command, env) =>
      spawnSync("bash", ["-c", `ulimit -v 8000000; ${command}`], {
        encoding: "utf8",
        env: { ...process.env, ...env },
      });
    // The loader of TypeScript needs WebAssembly too, so this takes the JavaScript that users install.
    for (const name of ["package.json", "node_modules", "data", "templates"])
      symlinkSync(`${ROOT}${name}`, name);
    for (const name of ["formats", "blocks"]) symlinkSync(`${ROOT}specs/${name}`, `specs/${name}`);
    await bundle(`${process.cwd()}/dist`);

    const built = `"${process.execPath}" dist/cli/main.js`;
    const NODE_OPTIONS = "--disable-wasm-trap-handler";
    expect(limited(`${built} generate specs/a.yaml --no-tests`)).toMatchObject(
      refused(/ulimit -v[^]*NODE_OPTIONS=--disable-wasm-trap-handler/),
    );
    expect(limited(`${built} generate specs/a.yaml --no-tests`, { NODE_OPTIONS })).toMatchObject(
      done,
    );
    expect(limited(`${built} prove specs/a.yaml --no-cache`)).toMatchObject(refused(/ulimit -v/));
    const here = process.cwd();
    expect(
      limited(
        `cd "${ROOT}" && npm run -s generate -- "${here}/specs/a.yaml" --out "${here}/cloned" --no-tests`,
      ),
    ).toMatchObject(done);
  },
);

describe("runs at the same time", () => {
  const together = async (lines) => {
    const runs = lines.map(start);
    expect(
      await Promise.all(runs.map(({ exited }) => exited)),
      runs.map(({ output }) => output()).join(),
    ).toEqual(lines.map(() => 0));
  };

  test("of add keep every conversion", async () => {
    const targets = ["e4m3", "e5m2", "f16"];
    await together(targets.map((to) => `add f32:${to} --out v ${QUICK}`));
    expect(namesIn("v/manifest.json").sort()).toEqual(targets.map((to) => `f32_to_${to}`));
    expect(await generate("v --out v --check")).toMatchObject(done);
  });

  test("of add keep every conversion of a spec that serves two folders", async () => {
    await together(
      ["e4m3", "e5m2"].map((to) => `add f32:${to} --spec a.yaml --out ${to} ${QUICK}`),
    );
    expect(
      read("a.yaml")
        .match(/(?<=to: )\w+/g)
        .sort(),
    ).toEqual(["e4m3", "e5m2"]);
  });

  test("take turns to write one folder, by whatever path", async () => {
    mkdirSync("out");
    symlinkSync("out", "link");
    write("count", "0");
    write(
      "turn.mts",
      `import * as fs from "node:fs";
      import { whileLocked } from "${ROOT}generator/cli/output/lock.ts";
      await whileLocked([process.argv[2]], () => {
        const count = Number(fs.readFileSync("count", "utf8"));
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);
        fs.writeFileSync("count", String(count + 1));
      });`,
    );
    const loader = NODE_ARGS.slice(0, -1);
    await Promise.all(
      ["out", "link"].map((path) => run(process.execPath, [...loader, "turn.mts", path])),
    );
    expect(read("count")).toBe("2");
  });
});

describe("add", () => {
  test.for([
    "<<:\n  conversions:\n    - { from: f32, to: f16 }\n",
    "<<: &common { conversions: [{ from: f32, to: f16 }] }\nversion: 1\n",
    "<<:\n  - version: 1\n  - <<:\n      conversions:\n        - { from: f32, to: f16 }\n",
  ])("keeps the merged conversions of %j", async (text) => {
    write("a.yaml", text);
    expect(await add("f32:e4m3 --spec a.yaml --out generated")).toMatchObject(done);
    expect(namesIn(MANIFEST)).toEqual(["f32_to_f16", "f32_to_e4m3"]);
  });

  test("refuses where a line would lose conversions", async () => {
    write("a.yaml", "<<: { conversions: &all [{ from: f32, to: f16 }] }\nconversions: *all\n");
    const before = tree();
    expect(await add("f32:e4m3 --spec a.yaml --out generated")).toMatchObject(refused("by hand"));
    expect(tree()).toEqual(before);
  });

  test("takes formats and blocks from neighbours, and generates only its own spec", async () => {
    write("mine/formats/six.yaml", "formats: { i6: { integerBits: 6 } }");
    write(
      "mine/a.yaml",
      "{ formats: { i5: { integerBits: 5 } }, blocks: [{ name: base, element: i6 }] }",
    );
    write("mine/b.yaml", `blocks: [{ extends: base, name: own }]\n${specOf("f32:i6")}`);
    write("mine/compose.yaml", "services: {}\nformats: [1]");
    expect(await add("i6:i5 --spec mine/b.yaml --out generated")).toMatchObject(done);
    expect(namesIn(MANIFEST)).toEqual(["f32_to_i6", "i6_to_i5"]);
    expect(Object.keys(tree("generated/wgsl"))).toEqual(["b.wgsl"]);
  });

  test("names a typo beside a broken neighbour, and heads a borrowing spec with a command that works", async () => {
    write("specs/six.yaml", "formats: { i6: { integerBits: 6 } }");
    expect(await add("f32:i6 --out v")).toMatchObject(done);
    const [, command] = /: npx narrowcast (.*)/.exec(read("v/narrowcast.yaml"));
    write("specs/broken.yaml", "formats: { odd: { integerBits: 99 } }");
    expect(await add("f32:e4_m3 --out w")).toMatchObject(
      refused(/Did you mean "e4m3"[^]*broken.yaml/),
    );
    process.chdir("v");
    expect(await narrowcast(`${command} ${QUICK} --check`)).toMatchObject(done);
  });

  test("refuses a namespace from the manifest that cannot be used, and drops no other flag", async () => {
    await narrowcast("add f32:e4m3 --out v --target cuda --no-tests");
    // Only a spec without `output`, as the first release wrote them, takes its flags from there.
    write("v/narrowcast.yaml", specOf("f32:e4m3"));
    write(
      "v/manifest.json",
      read("v/manifest.json").replace('"cudaNamespace": "narrowcast"', '"cudaNamespace": "index"'),
    );
    expect(await narrowcast("add f32:e5m2 --out v")).toMatchObject(
      refused("cannot be a CUDA namespace"),
    );
  });

  test("works without a temporary folder", async () => {
    vi.stubEnv("TMPDIR", "nowhere");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await add("f32:e4m3 --out v")).toMatchObject(done);
  });

  test.for([0o600, 0o664])("keeps the mode %i of a spec and of its output", async (mode) => {
    await add("f32:e4m3 --out v");
    renameSync("v/narrowcast.yaml", "real.yaml");
    symlinkSync("../real.yaml", "v/narrowcast.yaml");
    const files = ["real.yaml", "v/wgsl/narrowcast.wgsl"];
    for (const file of files) chmodSync(file, mode);
    expect(await add("f32:e5m2 --out v")).toMatchObject(done);
    for (const file of files)
      expect([read(file).includes("e5m2"), statSync(file).mode & 0o777]).toEqual([true, mode]);
  });
});

test("a name that an exported helper has is a spec error", async () => {
  write("specs/a.yaml", "{ types: [{ format: e4m3, name: value }], blocks: [mxfp4] }");
  expect(await narrowcast("generate --target ts --no-tests")).toMatchObject(
    refused(/a.yaml:1:.*clashes with that of a helper/),
  );
});

test("a private helper gives up its name", async () => {
  write("specs/a.yaml", "types: [{ format: e4m3, name: typed }]");
  expect(await narrowcast("generate --target ts --no-tests")).toMatchObject(done);
  const declarations = read("generated/ts/a.ts").match(/\w+ TypedArray\b(?= extends| \{)/g);
  expect(declarations).toEqual(["class TypedArray"]);
  const check = "--strict --noEmit --ignoreConfig --target es2022 generated/ts/a.ts".split(" ");
  const tsc = spawnSync(process.execPath, [`${ROOT}node_modules/typescript/bin/tsc`, ...check]);
  expect([tsc.status, String(tsc.stdout)]).toEqual([0, ""]);
});

test.for([
  [{ target: ["ts"] }, /unknown option "target". Did you mean "targets"/],
  [{ targets: "ts" }, /targets must be a list/],
  [{ tests: "false" }, /tests must be a boolean/],
])("the library refuses the options %j", async ([options, message]) => {
  await expect(generateFiles([{ path: "a.yaml", text: specOf("i4:i8") }], options)).rejects.toThrow(
    message,
  );
});
