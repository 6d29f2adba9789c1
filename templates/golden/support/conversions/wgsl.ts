/** Runs the generated WGSL on Dawn: its functions, and then its kernels. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dispatch, gpuDevice } from "../gpu.ts";
import { vectorWords } from "../layout.ts";
import { compileBeside, importKernels, kernelsPath, wgslRunner } from "../shaders.ts";
import { has, type Side, type Suite } from "../suite.ts";
import { callsOf, callTrial, RANDOM_SIDE, type Call } from "./calls.ts";
import { checkKernel } from "./kernels.ts";
import type { Cases, Subject } from "./subject.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

const WORKGROUP_SIZE = 64;

const BINDINGS = `
@group(0) @binding(0) var<storage, read> golden_src: array<u32>;
@group(0) @binding(1) var<storage, read> golden_random: array<u32>;
@group(0) @binding(2) var<storage, read_write> golden_dst: array<u32>;
`;

export const wgsl = wgslRunner({
  covers: (subject: Subject) => callsIn(subject).length > 0 || has(subject, "kernel"),
  async open(suite: Suite<Subject>) {
    const checkFunctions = await openFunctions(suite);
    // A shader that was joined from several files has no kernels of its own.
    const hasKernels = existsSync(kernelsPath(suite));
    return {
      async check(subject: Subject) {
        const cases = subject.cases();
        await checkFunctions(subject, cases);
        if (!hasKernels || !has(subject, "kernel")) return;
        await checkKernel(await gpuDevice(), await importKernels(suite), subject, cases);
      },
    };
  },
});

/** Gives a check of a subject's scalar and vector functions, which `added` may define. */
export async function openFunctions(
  suite: Suite<Subject>,
  added: readonly string[] = [],
): Promise<(subject: Subject, cases: Cases) => Promise<void>> {
  const halvesPath = join(suite.folder, "wgsl", `${suite.stem}.f16.wgsl`);
  const hasHalves = suite.wgslF16 && suite.subjects.some((each) => halfCalls(each).length > 0);
  const calls = (subject: Subject): Call[] => [
    ...callsIn(subject),
    ...(hasHalves ? halfCalls(subject) : []),
  ];
  const entries = suite.subjects.flatMap((each) =>
    calls(each).map((call) => entryPoint(each, call, suite.wgslPrefix)),
  );
  const code = [
    ...(hasHalves ? [readFileSync(halvesPath, "utf8")] : []),
    ...added,
    BINDINGS,
    ...entries,
  ];
  const module = entries.length > 0 && (await compileBeside(suite, ...code));
  return async (subject, cases) => {
    for (const call of calls(subject)) {
      const trial = callTrial(subject, cases, call);
      const output = await dispatch(
        { module: module as GPUShaderModule, entryPoint: `golden_run_${call.symbol}` },
        [inputBytes(trial), trial.batch.randoms],
        outputLength(trial),
        Math.ceil(trial.batch.inputs.length / (call.width ?? 1) / WORKGROUP_SIZE),
      );
      verify(call.onValues ? excusingFloats(trial, call) : trial, output);
    }
  };
}

function callsIn(subject: Subject): Call[] {
  return callsOf(subject, isNative).flatMap((call) =>
    call.width ? [{ ...call, symbol: `${call.symbol}_bits`, onValues: false }, call] : [call],
  );
}

function halfCalls(subject: Subject): Call[] {
  if (!has(subject, "scalar") || !(subject.from.isF16 || subject.to.isF16)) return [];
  const call = { onValues: true, onHalves: true };
  return [
    { ...call, symbol: `${subject.name}_half` },
    { ...call, symbol: `${subject.name}_x4_half`, width: 4 },
  ];
}

function isNative(side: Side): boolean {
  return side.native === true && side.bits === 32;
}

/** WGSL promises the bits of a float only when it is a normal number. */
function excusingFloats(trial: Trial, { onHalves }: Call): Trial {
  const isUnpromised = ({ unit, isF16 }: Side, code: bigint): boolean =>
    code !== 0n &&
    ((unit === "f32" && [0n, 0xffn].includes((code >> 23n) & 0xffn)) ||
      (isF16 === true && onHalves === true && [0n, 0x1fn].includes((code >> 10n) & 0x1fn)));
  const { from, to } = trial.subject;
  return {
    ...trial,
    excuses: (input, result) => isUnpromised(from, input) || isUnpromised(to, result),
  };
}

function entryPoint(subject: Subject, call: Call, prefix: string): string {
  const result = shapeOf(subject.to, call);
  const given = load("golden_src", shapeOf(subject.from, call));
  const halves = call.width
    ? `bitcast<vec4<f16>>(vec2(golden_given[0], golden_given[1]))`
    : "bitcast<vec2<f16>>(golden_given).x";
  const args = [call.onHalves && subject.from.isF16 ? halves : "golden_given"];
  if (subject.randomBits) args.push(load("golden_random", shapeOf(RANDOM_SIDE, call)));
  const called = `${prefix}${call.symbol}(${args.join(", ")})`;
  const codes = call.width
    ? `bitcast<vec2<u32>>(${called})`
    : `bitcast<u32>(vec2<f16>(${called}, 0))`;
  const declaration =
    call.onHalves && subject.to.isF16 ? ` = ${codes}` : `: ${result.type} = ${called}`;
  return `
@compute @workgroup_size(${WORKGROUP_SIZE})
fn golden_run_${call.symbol}(@builtin(global_invocation_id) golden_id: vec3<u32>) {
  _ = &golden_random;
  if (golden_id.x * ${result.words}u >= arrayLength(&golden_dst)) { return; }
  let golden_given = ${given};
  let golden_result${declaration};
  ${store(result).join("\n  ")}
}`;
}

/** A parameter or result: `count` items of the type `item`, which fill `words` words. */
interface Shape {
  readonly type: string;
  readonly item: string;
  readonly count: number;
  readonly words: number;
}

function shapeOf(side: Side, { onValues, width = 1 }: Call): Shape {
  const words = vectorWords(side, width);
  const count = side.stride < 32 ? words : width;
  const item = side.bits > 32 ? "vec2<u32>" : onValues && isNative(side) ? side.unit : "u32";
  const isVec = side.stride === 32 && count <= 4;
  const type = count === 1 ? item : isVec ? `vec${count}<${item}>` : `array<${item}, ${count}>`;
  return { type, item, count, words };
}

function load(buffer: string, { type, item, count, words }: Shape): string {
  const word = (at: number): string => `${buffer}[golden_id.x * ${words}u + ${at}u]`;
  const items = Array.from({ length: count }, (_, at) =>
    words > count
      ? `${item}(${word(2 * at)}, ${word(2 * at + 1)})`
      : `bitcast<${item}>(${word(at)})`,
  );
  return `${type}(${items.join(", ")})`;
}

function store({ count, words }: Shape): string[] {
  return Array.from({ length: count }, (_, at) => `golden_result${count > 1 ? `[${at}]` : ""}`)
    .flatMap((item) => (words > count ? [`${item}.x`, `${item}.y`] : [`bitcast<u32>(${item})`]))
    .map((word, at) => `golden_dst[golden_id.x * ${words}u + ${at}u] = ${word};`);
}
