// Assembling a kernel alone is far quicker than generating a file, so this tries many more
// conversions than the tests of the backends can.
import { expect, test } from "vitest";
import { randomKeyProgram } from "../../generator/algorithms/random.ts";
import { planOf } from "../../generator/emit/plan.ts";
import { assemble } from "../../generator/emit/wasm/assemble.ts";
import { kernelText } from "../../generator/emit/wasm/kernel.ts";
import { generate } from "../../generator/index.ts";
import { evaluator } from "../../generator/ir/evaluate.ts";
import {
  packCodes,
  randomWord,
  referenceCast,
  testInputs,
} from "../../generator/reference/index.ts";
import { Dice, drawConversion } from "../support/draw.ts";
import { specText } from "../support/specs.ts";
import { everyPacking, widenings } from "./support.ts";

const COUNT = 256;
const PAGE_BYTES = 65536;
const FILLER = 0xa5;
const SEED = Number(process.env.NARROWCAST_SEED ?? 1);

/** The index carries into its high word in mid-group. */
const START = 2n ** 32n - 37n;
const [KEY] = evaluator(randomKeyProgram())([0]);

const memory = new WebAssembly.Memory({ initial: 1 });
const heap = new Uint8Array(memory.buffer);

/** Both ends of each sign's range, where the special values lie, and a spread of the rest. */
function sample(conversion, dice) {
  const all = testInputs(conversion);
  const ends = [0, all.length >> 1].flatMap((at) => [-2, -1, 0, 1].map((step) => at + step));
  return Array.from({ length: COUNT }, (_, at) =>
    all.at((ends[at] ?? dice.between(0, 2 ** 30)) % all.length),
  );
}

async function checkKernel(conversion, dice) {
  const plan = planOf(conversion);
  const bytes = await assemble("kernel.wat", kernelText({ fileName: "kernel.json" }, plan));
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { host: { memory } });

  const codes = sample(conversion, dice);
  const src = packCodes(plan.from, codes);
  const expected = packCodes(
    plan.to,
    codes.map((code, at) => referenceCast(conversion, code, randomWord(0, START + BigInt(at)))),
  );
  // The source ends with the memory, so that reading past it traps.
  heap.fill(FILLER).set(src, PAGE_BYTES - src.length);
  exports.convert(PAGE_BYTES - src.length, 1, COUNT, KEY, Number(START), 0);
  const written = Buffer.from(heap.subarray(0, expected.length + 17)).toString("hex");
  const wanted = Buffer.concat([Buffer.of(FILLER), expected, Buffer.alloc(16, FILLER)]);
  expect(written, specText([conversion])).toBe(wanted.toString("hex"));
}

test("kernels give the reference's bits and touch no other byte", async () => {
  const dice = new Dice(SEED);
  const drawn = Array.from({ length: Number(process.env.RUNS ?? 120) }, () =>
    drawConversion(dice, "drawn"),
  );
  for (const conversion of [...everyPacking(), ...widenings(), ...drawn])
    await checkKernel(conversion, dice);
}, 900_000);

test("a conversion whose values take 32 words gives a kernel of modest size", async () => {
  const tiny = { exponentBits: 0, mantissaBits: 1, nanEncoding: "none" };
  const formats = { a: { ...tiny, bias: -129 }, v: { ...tiny, bias: 1024 } };
  const options = { to: "e4m3b11fnuz", via: "v", overflow: "saturate-propagate", outside: "nan" };
  const conversions = [
    { from: "a", rounding: "toward-negative", ...options },
    // Too wide for a table of results.
    { from: "f32", rounding: "toward-negative", ...options },
  ];
  const text = JSON.stringify({ formats, conversions });
  const files = await generate([{ path: "long.json", text }], { targets: ["ts"], tests: false });
  const lengths = [...files].filter(([path]) => path.endsWith(".wat")).map(([, wat]) => wat.length);
  expect(lengths).toHaveLength(2);
  expect(Math.max(...lengths)).toBeLessThan(300_000);
});
