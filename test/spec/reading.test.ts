import { describe, expect, test } from "vitest";
import { decodeText, loadSpecs } from "../../generator/spec/index.ts";
import { LIMITS } from "../../generator/spec/limits.ts";
import { conversionsIn, refusal } from "./support.ts";

const YAML = `formats:
  e3m3:
    exponentBits: 3
    mantissaBits: 3
    nanEncoding: all-ones
    signed: false
conversions:
  - from: f32
    to: e3m3
    rounding: toward-zero
    width: [2, 16]
`;
const JSON_TEXT = JSON.stringify(
  {
    formats: { e3m3: { exponentBits: 3, mantissaBits: 3, nanEncoding: "all-ones", signed: false } },
    conversions: [{ from: "f32", to: "e3m3", rounding: "toward-zero", width: [2, 16] }],
  },
  null,
  "\t",
);
const clean = conversionsIn(YAML);
const messageOf = (text, path?) => refusal(() => conversionsIn(text, path)).message;

describe("a spec reads the same", () => {
  const utf16 = (text) => Buffer.from(text, "utf16le");
  test.each([
    ["a byte-order mark", Buffer.from(`\ufeff${YAML}`)],
    ["UTF-16LE", utf16(`\ufeff${YAML}`)],
    ["UTF-16BE", utf16(`\ufeff${YAML}`).swap16()],
    ["unmarked UTF-16LE", utf16(YAML)],
    ["unmarked UTF-16BE", utf16(YAML).swap16()],
    ["a Latin-1 comment", Buffer.from(`# größe\n${YAML}`, "latin1")],
  ])("saved with %s", (_, bytes) => {
    expect(conversionsIn(decodeText(bytes))).toEqual(clean);
  });

  test.each([
    ["CRLF", YAML.replaceAll("\n", "\r\n")],
    ["CR", YAML.replaceAll("\n", "\r")],
    ["no-break spaces", YAML.replaceAll(" ", "\u00a0")],
    ["comments", YAML.replaceAll("\n", " # note\n")],
    ["document markers", `%YAML 1.2\n---\n${YAML}...\n---\n`],
    ["a version and empty sections", `version: "1"\n${YAML}types:\nblocks: {}\n`],
    ["an option left empty", `${YAML}    overflow:\n    name: ~\n`],
    ["other letter cases", YAML.replace(/e3m3|f32|all-ones|false/g, (word) => word.toUpperCase())],
    ["other separators", YAML.replace("toward-zero", "Toward Zero").replace("-ones", "_ones")],
    ["quoted and hex numbers", YAML.replace("[2, 16]", "['2', 0x10]").replace(": 3", ": 3.0")],
    ["YAML 1.1's booleans", YAML.replace("false", "no")],
    ["tags", YAML.replace(": 3", ": !!int 3").replace("f32", "!!str f32")],
    ["an alias", YAML.replace("Bits: 3", "Bits: &n 3").replace("Bits: 3", "Bits: *n")],
    ["a merge key", YAML.replace("from: f32", "<<: { from: f32, to: f16 }")],
  ])("with %s", (_, text) => {
    expect(text).not.toBe(YAML);
    expect(conversionsIn(text)).toEqual(clean);
  });

  test.each([
    ["plain", JSON_TEXT],
    ["on one line", JSON.stringify(JSON.parse(JSON_TEXT))],
    ["with comments", `// "why"\n${JSON_TEXT.replace('"to"', '/* a\n"b" */ "to"')}`],
    ["with a trailing comma", JSON_TEXT.replace("16", "16,")],
    ["with a schema link", JSON_TEXT.replace("{", '{ "$schema": "https://example.com/s.json",')],
  ])("as JSON, %s", (_, text) => {
    expect(conversionsIn(text, "test.json")).toEqual(clean);
  });

  test.each(["", "# nothing yet\n", "---\n", "{}", "conversions:"])(
    "%j asks for nothing",
    (text) => {
      expect(conversionsIn(text)).toEqual([]);
    },
  );
});

describe("errors", () => {
  test("come all at once, in reading order, with line, field and suggestion", () => {
    const text = YAML.replace("toward-zero", "towards-zero").replace("f32", "flaot32");
    const { problems } = refusal(() =>
      loadSpecs([
        { path: "b.json", text: '{\n"conversion": [{}]\n}' },
        { path: "a.yaml", text: text.replace("signed", "singed") },
      ]),
    );
    expect(problems.map((p) => [p.file, p.line, p.field, /"(.*?)"\?/.exec(p.fix)?.[1]])).toEqual([
      ["a.yaml", 6, "formats.e3m3.singed", "signed"],
      ["a.yaml", 8, "conversions[0].from", "float32"],
      ["a.yaml", 10, "conversions[0].rounding", "toward-zero"],
      ["b.json", 2, "conversion", "conversions"],
    ]);
  });

  test.each([
    [`${YAML}    to: f16\n`, 'test.yaml:12:5: the key "to" is repeated from line 9'],
    [YAML.replace("    signed", "\tsigned"), "Indent with spaces"],
    [YAML.replace("16]", "16"), "not valid YAML"],
    [YAML.replace("[2, 16]", "2, 16"), "A list needs brackets"],
    [YAML.replace("to: e3m3", "to: f16, bf16"), "A list needs brackets"],
    [YAML.replace("- from", "  from"), 'each entry starts with "- "'],
    [`${YAML}---\n${YAML}`, "test.yaml:13:1: a second YAML document"],
    [`${YAML}  - { from: f32, to: e3m3, rounding: toward-zero }`, "already used at test.yaml:8"],
    ["conversions: [{ from:f32, to: f16 }]", "Put a space after the colon"],
    ['"a" "b\nc" ]', "test.yaml:2:4: not valid YAML"],
    ["conversions: [*missing]", "no finished anchor"],
    ["conversions: &loop [*loop]", "no finished anchor"],
    ["formats: { __proto__: { integerBits: 3 } }", "cannot be a key"],
    ["conversions: [{ from: constructor, to: f16 }]", 'unknown format "constructor"'],
    ["version: 2", "Give 1."],
    ["blocks: [{ extends: mxpf4 }]", 'Did you mean "mxfp4"?'],
    ["```yaml\nversion: 1\n```", "Markdown fence"],
    ["- from: f32", "a list is not valid here"],
    ["PK\u0003\u0004\u0000", "not a text file"],
  ])("name the cause of %j", (text, cause) => {
    expect(messageOf(text)).toContain(cause);
  });

  test("spell out what a terminal would obey or hide", () => {
    const message = messageOf('conversions: [{ from: "f\\e[2J", to: f1\u200b6 }]', "a\nb.yaml");
    expect(message).toContain("a\\u{a}b.yaml:1:");
    expect(message).toContain("f\\u{1b}[2J");
    expect(message).toContain("f1\\u{200b}6");
  });
});

describe("limits refuse", () => {
  test("a huge file", () => {
    expect(messageOf("#".repeat(LIMITS.fileBytes + 1))).toContain("limit of 2 MiB");
  });

  test.each(["[", "{a: ", "- ", "? "])("deep nesting with %j", (opener) => {
    expect(messageOf(opener.repeat(100_000))).toContain("more than 32 levels");
  });

  test("aliases that multiply", () => {
    const level = (n) => `k${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`;
    const text = ["k0: &a0 x", ...Array.from({ length: 20 }, (_, n) => level(n))].join("\n");
    expect(messageOf(text)).toContain("aliases expand to more than the limit");
  });

  test("more conversions than the limit, but not as many", () => {
    const names = (count) => Array.from({ length: count }, (_, index) => `n${index}`);
    const spec = (count) =>
      `formats: { ${names(count).map((name) => `${name}: { integerBits: 5 }`)} }\n` +
      `conversions: [{ from: [${names(count)}], to: [${names(100)}] }]`;
    expect(conversionsIn(spec(100))).toHaveLength(LIMITS.conversions);
    expect(messageOf(spec(101))).toContain("10100 conversions, over the limit");
  });

  test("to list errors without end", () => {
    const message = messageOf(`conversions:\n${"  - { from: a, to: b }\n".repeat(5000)}`);
    expect(message).toContain(`Stopped at ${LIMITS.problems} errors`);
  });
});

describe("file names", () => {
  const text = (index) => `conversions: [{ from: f32, to: f16, name: n${index} }]`;
  const load = (...paths) => loadSpecs(paths.map((path, index) => ({ path, text: text(index) })));

  test.each([
    ["specs/fp6-fp4.yaml", "fp6-fp4", "fp6_fp4"],
    ["C:\\specs\\My Spec.YML", "My_Spec", "my_spec"],
    ["8bit.v2.json", "8bit.v2", "spec_8bit_v2"],
    ["größe.yaml", "größe", "gruf6udfe"],
    ["types.d.yaml", "types_d", "types_d"],
    ["../...yaml", "spec", "spec"],
    ['a*"`${b}\n??.yaml', "a_____b____", "a_b"],
  ])("%j gives safe names", (path, stem, identifier) => {
    const [spec] = load(path);
    expect(spec).toMatchObject({ stem, identifier });
    expect(spec.fileName).toMatch(/^[\p{L}\p{N}._-]+$/u);
  });

  test.each(["other/a-b.yaml", "a-b.json", "A_B.yaml"])("%s clashes with a-b.yaml", (path) => {
    expect(refusal(() => load("a-b.yaml", path)).message).toContain("Rename one of the two files");
  });
});
