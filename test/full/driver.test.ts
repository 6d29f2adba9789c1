/** When the golden tests download a software driver. The package managers here are mocks. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { provideDriver } from "../../templates/golden/support/driver.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";
import { allBut, runAsUser } from "../support/user-tests.ts";

const machine = vi.hoisted(() => ({ hasBrowser: false }));
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const isBrowsers = (path) => /^\/(usr|opt)\/.*chrom/.test(path);
  return {
    ...fs,
    existsSync: (path) => (isBrowsers(path) ? machine.hasBrowser : fs.existsSync(path)),
  };
});

const SWIFTSHADER = ["libvulkan.so.1", "vk_swiftshader_icd.json", "libvk_swiftshader.so"];
const LAVAPIPE = ["lib/libvulkan.so.1", "share/vulkan/icd.d/lvp_icd.json"];
const MOCKS = {
  "apt-get": 'case "$*" in *download*) : > common.deb;; esac',
  dpkg: `mkdir -p "$3/usr/lib/chromium" && cd "$3/usr/lib/chromium" && touch ${SWIFTSHADER.join(" ")}`,
  micromamba: `mkdir -p "$4/lib" "$4/share/vulkan/icd.d" && cd "$4" && touch ${LAVAPIPE.join(" ")}`,
};

const scratch = scratchFolder();
let [home, cache, homes] = ["", "", 0];

function mock(program, script) {
  const text = `#!/bin/sh\necho ${program} >> "${home}/calls"\n${script}\n`;
  writeFileSync(join(home, "bin", program), text, { mode: 0o755 });
}

function called() {
  const path = join(home, "calls");
  return existsSync(path) ? [...new Set(readFileSync(path, "utf8").match(/.+/g))] : [];
}

beforeEach(() => {
  home = join(scratch, String(homes++));
  cache = join(home, "cache");
  machine.hasBrowser = false;
  mkdirSync(join(home, "bin"), { recursive: true });
  for (const [program, script] of Object.entries(MOCKS)) mock(program, script);
  vi.stubEnv("PATH", join(home, "bin") + delimiter + process.env["PATH"]);
  vi.stubEnv("NARROWCAST_CACHE", cache);
});
afterEach(() => vi.unstubAllEnvs());

describe("unasked", () => {
  beforeEach(() => void vi.stubEnv("NARROWCAST_FETCH_DRIVER", undefined));

  test.for([undefined, "", "0"])(
    "nothing is run or written, with the variable %j",
    async (value) => {
      vi.stubEnv("NARROWCAST_FETCH_DRIVER", value);
      await expect(provideDriver()).rejects.toThrow(
        /Install .*chromium-common, or set NARROWCAST_FETCH_DRIVER=1/,
      );
      expect([called(), existsSync(cache)]).toEqual([[], false]);
    },
  );

  test("a browser's driver is used, but not for shader-f16", async () => {
    machine.hasBrowser = true;
    expect((await provideDriver()).manifest).toBe("/usr/lib/chromium/vk_swiftshader_icd.json");
    await expect(provideDriver(true)).rejects.toThrow("Install Mesa's lavapipe");
    expect(called()).toEqual([]);
  });

  test.for([
    ["swiftshader", SWIFTSHADER],
    ["lavapipe", LAVAPIPE],
  ])("%s in the cache is used", async ([name, files]) => {
    writeFiles(join(cache, name), new Map(files.map((file) => [file, ""])));
    expect((await provideDriver()).manifest).toBe(join(cache, name, files[1]));
    expect(called()).toEqual([]);
  });

  describeBackend({ name: "wgsl" }, "a user's tests", () => {
    test.runIf(process.platform === "linux")("fail, and say what to install", async () => {
      // A browser's driver has no shader-f16, and the variables hide the system's.
      const text = "conversions: [{ from: f32, to: f16, only: scalar }]";
      const files = await generate([{ path: "a.yaml", text }], {
        targets: ["wgsl"],
        wgslF16: true,
      });
      const none = join(home, "none.json");
      const env = {
        NARROWCAST_SKIP: allBut("wgsl"),
        VK_DRIVER_FILES: none,
        VK_ICD_FILENAMES: none,
      };
      const { status, stderr } = runAsUser(join(home, "project"), files, env);
      expect([status, called()]).toEqual([1, []]);
      expect(stderr).toMatch(/NARROWCAST_SKIP=wgsl.\n.*lavapipe, or set NARROWCAST_FETCH_DRIVER=1/);
    });
  });
});

describe("with NARROWCAST_FETCH_DRIVER=1", () => {
  beforeEach(() => void vi.stubEnv("NARROWCAST_FETCH_DRIVER", "1"));

  test("SwiftShader comes from Debian", async () => {
    expect((await provideDriver()).manifest).toBe(join(cache, "swiftshader", SWIFTSHADER[1]));
    expect(called()).toEqual(["apt-get", "dpkg"]);
  });

  test("lavapipe comes from conda-forge, for shader-f16", async () => {
    expect((await provideDriver(true)).manifest).toBe(join(cache, "lavapipe", LAVAPIPE[1]));
    expect(called()).toEqual(["micromamba"]);
  });

  test("each client's failure is told", async () => {
    mock("apt-get", "echo no such package >&2; exit 100");
    mock("micromamba", "echo no network >&2; exit 1");
    await expect(provideDriver()).rejects.toThrow(/no such package[^]*no network/);
  });

  test("nothing is fetched where a driver is at hand", async () => {
    machine.hasBrowser = true;
    await provideDriver();
    expect(called()).toEqual([]);
  });
});
