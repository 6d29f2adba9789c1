import { readFileSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { builtInBlocks } from "../../generator/spec/built-in.ts";
import { jsonSchema } from "../../generator/spec/json-schema.ts";

const committed = JSON.parse(readFileSync("spec.schema.json", "utf8"));
const isValid = (text) =>
  z.fromJSONSchema(committed).safeParse(parse(text, { merge: true })).success;
const shipped = readdirSync("specs", { recursive: true }).filter((name) => name.endsWith(".yaml"));

test("spec.schema.json is up to date (npm run schema)", () => {
  expect(committed).toEqual(jsonSchema());
});

test("it offers the built-in names", () => {
  const { conversions, types, blocks } = committed.properties;
  for (const section of [conversions, types]) expect(JSON.stringify(section)).toContain('"e2m1"');
  const [name, entry] = blocks.anyOf[0].items.anyOf;
  for (const { examples } of [name, entry.properties.extends]) {
    expect(examples).toEqual([...builtInBlocks().keys()]);
  }
});

test.each(shipped)("it accepts %s", (name) => {
  expect(isValid(readFileSync(`specs/${name}`, "utf8"))).toBe(true);
});

test.each([
  "output: { targets: [glsl] }",
  "conversions: [{ from: f32 }]",
  "conversions: [{ from: f32, to: f16, rounding: up }]",
  "conversions: [{ from: f32, to: f16, widht: 2 }]",
  "formats: { a: { exponentBits: 12, mantissaBits: 3, nanEncoding: ieee } }",
  "conversions: [{ from: f32, to: f16, only: reader }]",
  "blocks: [{ extends: mxfp4, only: [scalar] }]",
  "blocks: [{ name: a, record: { values: 1000000, bytes: 1 }, value: i }]",
  "blocks: [{ name: a, record: { values: 1 }, value: i }]",
  "blocks: [{ extends: gguf_q4_k, fields: { d: [1] } }]",
  "blocks: [{ extends: gguf_iq4_nl, tables: { levels: 1 } }]",
  "blocks: [{ extends: gguf_q4_k, quantize: { over: column, store: { d: 1 } } }]",
])("it refuses %s", (text) => {
  expect(isValid(text)).toBe(false);
});
