import { expect, test } from "vitest";
import { lanesTable } from "../../bench/suites/counted.ts";
import { mainLoopOf } from "../../tools/counts/assembly.ts";

/** Labels start a line, and a tab comes before an instruction and before its operands. */
function lengths(...lines) {
  const text = lines.map((line) => (line.endsWith(":") ? line : `\t${line.replace(" ", "\t")}`));
  const { turn, around } = mainLoopOf(text.join("\n"));
  return [turn.length, around.length];
}

test("the main loop is the last to run on lanes, wherever it lies and however short it is", () => {
  const main = [".L1:", "movups %xmm0, (%rsi)", "jne .L1"];
  const tail = [".L2:", "movd (%rdi), %xmm0", "pminud %xmm1, %xmm0", "jne .L2", "ret"];
  const scales = [".L3:", "movdqu (%rdi), %xmm0", "pand %xmm1, %xmm0", "jne .L3", "jmp .L1"];
  expect(lengths("jmp .L3", ...main, ...tail, ...scales)).toEqual([2, 0]);
});

test("a loop that leaves in its middle is counted whole, with the loop around it", () => {
  const step = [".L2:", "str q0, [x0], 16", "cbnz x1, .L3", "mov x1, 1", "b .L2"];
  const record = [".L1:", "mov x1, 0", ...step, ".L3:", "cmp w4, w5", "bne .L1"];
  expect(lengths(...record, "ret")).toEqual([4, 3]);
});

test("a function without such a loop is an error", () => {
  expect(() => lengths(".L1:", "ldr q0, [x0, #:lo12:.LC0]", "bne .L1", "ret")).toThrow("no loop");
});

test("the figure counts a ratio of 2.2 as met, and a missing loop as missed", () => {
  const counts = [
    ["f32_to_e4m3_array", "avx2/32", 10],
    ["f32_to_e4m3_array", "sse/32", 22],
    ["f32_to_e4m3_array", "neon/32", 23],
    ["f32_to_e5m2_array", "avx2/32", 10],
    ["f32_to_e5m2_array", "neon/32", 15],
  ];
  const cells = lanesTable(counts)
    .split("\n")
    .at(-1)
    .split(/ *\| */)
    .slice(1, -1);
  expect(cells).toEqual(["All", "2", "1", "2.20", "2.20", "1", "1.90", "1.50 to 2.30"]);
});
