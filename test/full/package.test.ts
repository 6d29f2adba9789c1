import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ROOT, read, samples, tree, write } from "../cli/support.ts";
import { shownOutput } from "../docs/support.ts";
import { VITE_9 } from "../support/tsconfigs.ts";

const scratch = mkdtempSync(join(tmpdir(), "narrowcast-package-"));
const repository = join(scratch, "repository");
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// What `npm test` exports about this project must not reach npm in another one.
const INHERITED =
  /^(npm_(package|lifecycle)_|npm_config_local_prefix$|INIT_CWD$|GIT_(DIR|INDEX|WORK))/;
const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !INHERITED.test(key)));

function run(cwd, line, ...more) {
  const [command, ...args] = [...line.split(" "), ...more];
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

// The working tree as a repository of its own, so that uncommitted changes are tested too.
beforeAll(() => {
  const listed = run(ROOT, "git ls-files -z --cached --others --exclude-standard").split("\0");
  for (const path of listed.filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(repository, path));
  }
  run(repository, "git init --quiet");
  run(repository, "git add --all");
  const identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
  run(repository, `git ${identity} commit --quiet --no-verify --message snapshot`);
  symlinkSync(join(ROOT, "node_modules"), join(repository, "node_modules"));
});

const SOURCES = {
  "a tarball": () => {
    const clone = join(scratch, "clone");
    run(scratch, "git clone --quiet", repository, clone);
    run(clone, "npm ci --prefer-offline --no-audit --no-fund --ignore-scripts");
    return join(clone, run(clone, "npm pack --silent").trim().split("\n").at(-1));
  },
  "a git URL": () => `git+${pathToFileURL(repository).href}`,
};

describe.each(Object.keys(SOURCES))("installed from %s", (kind) => {
  const project = join(scratch, kind);
  const installed = (path) => join(project, "node_modules", path);
  const tool = (path, args) =>
    run(project, "node", join(ROOT, "node_modules", path), ...args.split(" "));

  beforeAll(() => {
    mkdirSync(project);
    write(join(project, "package.json"), '{ "type": "module" }');
    run(project, "npm install --prefer-offline --no-audit --no-fund", SOURCES[kind]());
  });

  test("plain Node imports every shipped converter, and with it nothing else", () => {
    const [sample] = samples(read(join(ROOT, "README.md")), "js");
    expect(sample).toContain('import { f32ToE4m3Array } from "narrowcast/fp8"');
    write(join(project, "plain.js"), sample);
    expect(run(project, "node plain.js")).toBe(`${shownOutput(sample)}\n`);
    for (const [folder, prefix] of [
      ["ts", "narrowcast"],
      ["webgpu", "narrowcast/webgpu"],
    ]) {
      for (const file of readdirSync(join(ROOT, "generated", folder))) {
        const path = createRequire(join(project, "plain.js")).resolve(
          `${prefix}/${basename(file, ".ts")}`,
        );
        expect(read(path)).not.toMatch(/^import\b|\bimport\(/m);
        const source = read(join(ROOT, "generated", folder, file));
        const names = source.match(/(?<=^export (async )?(function|const|class) )\w+/gm);
        const list = `console.log(...Object.keys(require(${JSON.stringify(path)})))`;
        expect(run(project, "node --no-warnings -e", list).trim().split(" ")).toEqual(
          [...new Set(names)].sort(),
        );
      }
    }
  });

  test.for([
    ["fp8", "f32ToE4m3"],
    ["float16", "f16ToF32"],
    ["fp6-fp4", "f32ToE2m1"],
  ])("a bundler makes under 1 KB of narrowcast/%s's %s", async ([from, name]) => {
    const stdin = {
      contents: `export { ${name} } from "narrowcast/${from}";`,
      resolveDir: project,
    };
    const { outputFiles } = await build({
      stdin,
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
    });
    expect(outputFiles[0].text).toContain(name);
    expect(outputFiles[0].contents.length).toBeLessThan(1000);
  });

  test("a Vite project passes tsc and builds after add, an edit and the header's command", () => {
    const app = join(project, "app");
    write(join(app, "package.json"), '{ "type": "module" }');
    write(
      join(app, "tsconfig.json"),
      JSON.stringify({ compilerOptions: VITE_9, include: ["src"] }),
    );
    write(join(app, "index.html"), '<script type="module" src="/src/main.ts"></script>');
    mkdirSync(join(app, "node_modules"));
    for (const name of [".bin", "narrowcast"])
      symlinkSync(installed(name), join(app, "node_modules", name));
    symlinkSync(join(ROOT, "node_modules/vite"), join(app, "node_modules/vite"));
    const use = (name) => `import { ${name} } from "./narrowcast/ts/narrowcast.ts";
      import { f16ToF32 } from "narrowcast/float16";
      import { ggufQ4KReaderWgsl } from "narrowcast/webgpu/gguf";
      console.log(${name}(1) + f16ToF32(1), ggufQ4KReaderWgsl({ blocks: "weights" }));
      // @ts-expect-error: the package brings types
      f16ToF32("1");`;
    const inApp = (path, ...args) => run(app, "node", join(ROOT, "node_modules", path), ...args);

    write(join(app, "src/main.ts"), use("f32ToE4m3"));
    run(app, "npx --no narrowcast add f32:e4m3 gguf_q4_k bf16");
    expect(inApp("typescript/bin/tsc")).toBe("");

    const spec = join(app, "src/narrowcast/narrowcast.yaml");
    expect(existsSync(join(dirname(spec), /\$schema=(.*)/.exec(read(spec))[1]))).toBe(true);
    write(spec, read(spec).replace("e4m3", "e5m2"));
    write(join(app, "src/main.ts"), use("f32ToE5m2"));
    const [, command] = /`(npx .*)`/.exec(read(join(app, "src/narrowcast/ts/narrowcast.ts")));
    run(app, "sh -c", command.replace("npx", "npx --no"));
    expect(inApp("typescript/bin/tsc")).toBe("");
    expect(inApp("vite/bin/vite.js", "build")).toContain("built in");
  });

  test("the README's add writes what it needs and no more", () => {
    const app = join(project, "small");
    write(join(app, "package.json"), "{}");
    symlinkSync(join(project, "node_modules"), join(app, "node_modules"));
    const [, line] = /`npx (narrowcast add .*)`/.exec(read(join(ROOT, "README.md")));
    run(app, `npx --no ${line}`);
    expect(readdirSync(join(app, "narrowcast"))).toEqual([
      "manifest.json",
      "narrowcast.yaml",
      "ts",
      "wat",
    ]);
  });

  test("it goes from an empty folder to a converted value", () => {
    run(project, "npx --no narrowcast add f32:e4m3 --out src/vendor");
    write(
      join(project, "src/main.ts"),
      `import { f32ToE4m3, f32ToE4m3Array } from "./vendor/ts/narrowcast.ts";
      console.log(f32ToE4m3(448), f32ToE4m3Array(new Float32Array(1000).fill(-1.5))[999]);`,
    );
    expect(tool("tsx/dist/cli.mjs", "src/main.ts")).toBe(`${0x7e} ${0xbc}\n`);
  });

  test("it brings the built-in formulas, and their parser", () => {
    run(project, "npx --no narrowcast add gguf_iq4_nl --out src/gguf --target ts --no-tests");
    write(
      join(project, "src/block.ts"),
      `import { ggufIq4NlDequantize } from "./gguf/ts/narrowcast.ts";
      const block = Uint8Array.of(0x00, 0x40, ...Array(16).fill(0xf0));
      console.log(...ggufIq4NlDequantize(block).subarray(15, 17));`,
    );
    expect(tool("tsx/dist/cli.mjs", "src/block.ts")).toBe("-254 226\n");
  });

  test("it generates what the source does", () => {
    cpSync(join(ROOT, "specs/scales.yaml"), join(project, "specs/scales.yaml"));
    write(join(project, "specs/more.yaml"), "types: [{ format: i4 }]\nblocks: [mxfp4]\n");
    const main = join(repository, "generator/cli/main.ts");
    run(project, "node", join(ROOT, "node_modules/tsx/dist/cli.mjs"), main, "generate", "specs");
    renameSync(join(project, "generated"), join(project, "expected"));
    run(project, "npx --no narrowcast generate specs");
    expect(tree(join(project, "generated"))).toEqual(tree(join(project, "expected")));
  });

  test("the library runs the docs' sample and has types", () => {
    const [sample] = samples(read(join(ROOT, "docs/cli.md")), "js");
    write(join(project, "sample.js"), sample);
    expect(run(project, "node sample.js")).toContain("fn f32_to_e4m3_bits(");

    const misuse =
      '// @ts-expect-error: no such target\nawait generate([], { targets: ["glsl"] });';
    write(join(project, "typed.ts"), `${sample}${misuse}\n`);
    expect(tool("typescript/bin/tsc", "--strict --noEmit --module nodenext typed.ts")).toBe("");
  });

  test("it brings the schema and no test tools", () => {
    expect(existsSync(installed("narrowcast/spec.schema.json"))).toBe(true);
    const { devDependencies } = JSON.parse(read(join(ROOT, "package.json")));
    const unwanted = [...Object.keys(devDependencies), "narrowcast/test", "narrowcast/generated"];
    expect(unwanted.filter((path) => existsSync(installed(path)))).toEqual([]);
  });
});
