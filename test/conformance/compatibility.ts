/** Compares the tables of docs/compatibility.md with what each library answers. */
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { referenceCast } from "../../generator/reference/index.ts";
import { loadSpecs } from "../../generator/spec/index.ts";
import { fromHex, readSharedJson } from "../support/shared.ts";
import { builtIn } from "../support/specs.ts";

const PAGE = readFileSync(new URL("../../docs/compatibility.md", import.meta.url), "utf8");

/** Each section's heading, and how the recorded answers name its library. */
export const LIBRARIES = {
  CUDA: "CUDA",
  CUTLASS: "CUTLASS",
  ml_dtypes: "ml_dtypes",
  PyTorch: "torch",
  numpy: "numpy",
  ONNX: "ONNX",
  F16C: "x86 F16C",
};

function rowsUnder(heading) {
  const section = PAGE.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  const [, , ...lines] = section.split("\n").filter((line) => line.startsWith("|"));
  return lines.map((line) => {
    const [, call, from, to, options, differs] = line.split("|").map((cell) => cell.trim());
    return {
      line: line.replace(/ +/g, " "),
      calls: Array.from(call.matchAll(/`(.+?)`/g), ([, text]) => text),
      from: from.split(", "),
      to: to.split(", "),
      options: parse(`{${options.replaceAll("`", "")}}`, { schema: "failsafe" }),
      differs: differs.match(/\w+/g) ?? [],
    };
  });
}

function fits(row, answer) {
  const covers = (names, name) =>
    ["any", name, `${builtIn(name).kind}s`].some((word) => names.includes(word));
  return (
    (row.calls.length === 0 || row.calls.some((call) => answer.function.includes(call))) &&
    covers(row.from, answer.from) &&
    covers(row.to, answer.to)
  );
}

/** The inputs on which the options of `rows` give other bits than the library did. */
function differences(rows, answer, inputs) {
  const entry = Object.assign(
    { from: answer.from, to: answer.to },
    ...rows.map((row) => row.options),
  );
  const [{ conversions }] = loadSpecs([
    { path: "row.json", text: JSON.stringify({ conversions: [entry] }) },
  ]);
  const padding = BigInt(conversions[0].to.paddingBits ?? 0);
  const outputs = answer.outputs.split(" ").map(fromHex);
  return inputs[answer.from]
    .split(" ")
    .filter(
      (input, at) =>
        referenceCast(conversions[0], fromHex(input)) >> padding !== outputs[at] >> padding,
    );
}

export function recordedAnswers() {
  return readSharedJson("conformance/edge-cases.json");
}

/** A library's answers, each with the rows that fit it and the inputs on which those fail. */
export function compare(heading, { inputs, results }) {
  const table = rowsUnder(heading);
  return results
    .filter((answer) => answer.oracle.startsWith(LIBRARIES[heading]))
    .map((answer) => {
      const rows = table.filter((row) => fits(row, answer));
      return { ...answer, rows, differs: differences(rows, answer, inputs) };
    });
}

export function unlistedDifferences(answers) {
  return answers.flatMap(({ from, to, function: call, rows, differs }) =>
    differs
      .filter((input) => !rows.some((row) => row.differs.includes(input)))
      .map((input) => `${from} ${input} to ${to} by ${call}`),
  );
}

/** The rows that fit no answer, or list a difference that none shows. */
export function unfoundedRows(heading, answers) {
  return rowsUnder(heading)
    .filter((row) => {
      const fitting = answers.filter(({ rows }) => rows.some(({ line }) => line === row.line));
      const seen = fitting.flatMap(({ differs }) => differs);
      return fitting.length === 0 || row.differs.some((input) => !seen.includes(input));
    })
    .map(({ line }) => line);
}
