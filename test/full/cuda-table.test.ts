// Each row of the instruction table, against instructions that NVIDIA's host code plays.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import {
  conversionWrapper,
  wrapperCode,
  wrapperName,
} from "../../generator/emit/cuda/hardware/print.ts";
import { INSTRUCTIONS, strideOf } from "../../generator/machines/ptx/table.ts";
import { defaultCast } from "../../generator/model/conversion.ts";
import { codeBits, ones } from "../../generator/model/format.ts";
import { DEFAULT_EMIT_OPTIONS as OPTIONS } from "../../generator/model/spec.ts";
import { decode, testInputs } from "../../generator/reference/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { start } from "../../templates/golden/support/jobs.ts";
import { write } from "../cli/support.ts";
import { blackwell } from "../cuda/emulator/machine.ts";
import { execute } from "../cuda/simulate.ts";
import { scratchFolder } from "../support/scratch.ts";

const MOST_INPUTS = 400;
const wrappers = INSTRUCTIONS.map(conversionWrapper);

const bodies = wrappers.map((wrapper, row) => {
  const operands = Object.keys(wrapper.operands).map((_, at) => `job.src<Wide>(0)[3 * at + ${at}]`);
  const call = `tested::${wrapperName(wrapper)}(${operands})`;
  const body = `for (Wide at = 0; at < job.number[0]; at++) job.dst<Wide>(0)[at] = ${call};`;
  return [INSTRUCTIONS[row].opcode, body];
});

/** Three operands for each trial. Both ends of each sign's range are among the codes. */
function trialsOf({ from, to, operands }) {
  const all = [...testInputs(defaultCast(from, to), { randomCount: 50 })];
  const firstNegative = all.findIndex((code) => code >> BigInt(codeBits(from) - 1) !== 0n);
  const isAtEnd = (at) => [0, firstNegative, all.length].some((end) => Math.abs(at - end) < 30);
  const step = Math.ceil(all.length / MOST_INPUTS) | 1;
  const specials = (code) => decode(from, code).kind !== "finite" && codeBits(from) > 16;
  const codes = all.filter((code, at) => isAtEnd(at) || at % step === 0 || specials(code));
  return codes.map((code, at) => {
    const other = codes[(7 * at + 3) % codes.length];
    return operands === "packed"
      ? [(other << BigInt(strideOf(from))) | code, 0n, 0n]
      : [code, other, BigInt(at)];
  });
}

/** Whether the emulator's result is one that the row allows. */
function isAllowed(row, operands, actual) {
  const { from, to, nan } = row;
  if (nan !== "canonical" && decode(from, operands[0]).kind === "nan") {
    return nan === "lost" || decode(to, actual).kind === "nan";
  }
  const given = row.operands === "chained" ? operands : operands.slice(0, 2);
  return (actual | ones(to.paddingBits ?? 0)) === execute(row, given);
}

describeBackend(blackwell, "the instruction table", () => {
  const files = { ...OPTIONS, folder: scratchFolder(), stem: "table" };
  let program;
  beforeAll(async () => {
    const code = wrappers.map((wrapper) => wrapperCode(wrapper)).join("");
    write(join(files.folder, "cuda/table.cuh"), `namespace ${OPTIONS.cudaNamespace} {\n${code}}\n`);
    const once = { ...blackwell, settings: blackwell.settings.slice(0, 1) };
    program = await start(once, files, { bodies: new Map(bodies) });
    return program.close;
  });

  async function refutations(row) {
    const trials = trialsOf(row);
    const [[reply]] = await program.run({
      routine: row.opcode,
      numbers: [trials.length],
      sources: [{ bytes: new Uint8Array(BigUint64Array.from(trials.flat()).buffer) }],
      destinations: [{ bytes: new Uint8Array(8 * trials.length) }],
    });
    const results = new BigUint64Array(reply.slice().buffer);
    return trials
      .filter((operands, at) => !isAllowed(row, operands, results[at]))
      .map((operands) => operands.map((bits) => bits.toString(16)).join(" "));
  }

  test("says what each instruction does", async () => {
    for (const row of INSTRUCTIONS) expect.soft(await refutations(row), row.opcode).toEqual([]);
  });

  test.for([
    ["cvt.rna.tf32.f32", { nan: "kept" }],
    ["cvt.rn.f32.f64", { nan: "canonical" }],
    ["cvt.rz.f16.f32", { rounding: "nearest-even" }],
    ["cvt.rn.satfinite.e5m2x2.f32", { overflow: "ieee" }],
  ])("a row for %s that said %j is refuted", async ([opcode, lie]) => {
    const row = INSTRUCTIONS.find((each) => each.opcode === opcode);
    expect(await refutations({ ...row, ...lie })).not.toEqual([]);
  });
});
