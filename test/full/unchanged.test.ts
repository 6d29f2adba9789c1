/** Which specs a run makes again. */
import { readdirSync, rmSync } from "node:fs";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { emitSpec } from "../../generator/emit/index.ts";
import { checkTypes } from "../../generator/emit/typescript/type-check.ts";
import { codeFolder } from "../../generator/package/root.ts";
import { inScratchFolder, narrowcast, read, specOf, tree, write } from "../cli/support.ts";

vi.mock("../../generator/emit/index.ts", { spy: true });
vi.mock("../../generator/emit/typescript/type-check.ts", { spy: true });
vi.mock("../../generator/package/root.ts", { spy: true });

inScratchFolder();

/** Gives the specs that the run made, having checked that what it left is current. */
async function madeBy(flags = "") {
  const line = `generate --target wgsl --no-tests ${flags}`;
  emitSpec.mockClear();
  expect(await narrowcast(line)).toMatchObject({ status: 0, stderr: "" });
  const made = emitSpec.mock.calls.map(([spec]) => spec.stem);
  expect(await narrowcast(`${line} --check`)).toMatchObject({ status: 0, stderr: "" });
  return made;
}

beforeEach(async () => {
  vi.stubEnv("NARROWCAST_CACHE", `${process.cwd()}/cache`);
  write("specs/a.yaml", specOf("f32:mine"));
  write("specs/b.yaml", specOf("f32:e4m3"));
  write("specs/formats.yaml", "formats: { mine: { integerBits: 6 } }\n");
  expect(await madeBy()).toEqual(["a", "b"]);
});

afterEach(() => {
  vi.unstubAllEnvs();
  codeFolder.mockReset();
});

test("none, if nothing has changed, or only line ends of the output", async () => {
  expect(await madeBy()).toEqual([]);
  write("generated/wgsl/a.wgsl", read("generated/wgsl/a.wgsl").replaceAll("\n", "\r\n"));
  rmSync("generated/manifest.json");
  expect(await madeBy()).toEqual([]);
});

test.each([
  ["its text", () => write("specs/b.yaml", specOf("f32:e5m2")), ["b"]],
  [
    "a format that it borrows",
    () => write("specs/formats.yaml", "formats: { mine: { integerBits: 7 } }\n"),
    ["a"],
  ],
  [
    "one character of a file",
    () => write("generated/wgsl/b.wgsl", read("generated/wgsl/b.wgsl").replace("0x7eu", "0x7du")),
    ["b"],
  ],
  ["a file that has gone", () => rmSync("generated/webgpu/a.ts"), ["a"]],
  ["a new spec", () => write("specs/c.yaml", specOf("f32:f16")), ["c"]],
])("only those touched by a change to %s", async (_, change, made) => {
  change();
  expect(await madeBy()).toEqual(made);
});

test("all, after a change of flag", async () => {
  expect(await madeBy("--wgsl-prefix nc_")).toEqual(["a", "b"]);
});

test("all, after a change to the generator", async () => {
  write("code/main.js", "");
  codeFolder.mockReturnValue(`${process.cwd()}/code`);
  await madeBy();
  expect(await madeBy()).toEqual([]);
  write("code/main.js", ";");
  expect(await madeBy()).toEqual(["a", "b"]);
});

test("all, if the cache is damaged or cannot be written", async () => {
  for (const name of readdirSync("cache/runs")) write(`cache/runs/${name}`, '{"key":');
  expect(await madeBy()).toEqual(["a", "b"]);
  vi.stubEnv("NARROWCAST_CACHE", `${process.cwd()}/specs/a.yaml`);
  expect(await madeBy()).toEqual(["a", "b"]);
});

test("all under --check, which alone checks their types, and writes nothing", async () => {
  write("specs/b.yaml", specOf("f32:e5m2"));
  checkTypes.mockClear();
  await narrowcast("generate --target wgsl --no-tests");
  expect(checkTypes).not.toHaveBeenCalled();
  const before = tree();
  await narrowcast("generate --target wgsl --no-tests --check");
  expect(checkTypes.mock.calls.map(([path]) => path)).toEqual(["webgpu/a.ts", "webgpu/b.ts"]);
  expect(tree()).toEqual(before);
});

test("a skipped spec's names still clash with a new one's", async () => {
  write("specs/c.yaml", "conversions: [{ from: f32, to: f16, name: f32_to_e4m3_bits }]\n");
  expect(await narrowcast("generate --target wgsl --no-tests")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("clashes with that of f32_to_e4m3"),
  });
});
