/** Runs the generated WGSL on Dawn: its functions, and then its kernels. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callsOf, callTrial, RANDOM_SIDE, type Call } from "./calls.ts";
import { compileShader, dispatch, gpuDevice } from "./gpu.ts";
import { checkKernel } from "./kernels.ts";
import { vectorWords } from "./layout.ts";
import type { Backend, Side, Subject } from "./suite.ts";
import { inputBytes, outputLength, verify, type Trial } from "./trial.ts";

const WORKGROUP_SIZE = 64;

const BINDINGS = `
@group(0) @binding(0) var<storage, read> golden_src: array<u32>;
@group(0) @binding(1) var<storage, read> golden_random: array<u32>;
@group(0) @binding(2) var<storage, read_write> golden_dst: array<u32>;
`;

export const wgsl: Backend = {
  name: "wgsl",
  title: "WGSL",
  async open({ folder, stem, wgslPrefix, subjects }) {
    const source = readFileSync(join(folder, "wgsl", `${stem}.wgsl`), "utf8");
    const entries = subjects.flatMap((each) =>
      callsIn(each).map((call) => entryPoint(each, call, wgslPrefix)),
    );
    const module = await compileShader([source, BINDINGS, ...entries].join("\n"));
    // A shader that was joined from several files has no kernels of its own.
    const path = join(folder, "webgpu", `${stem}.ts`);
    const kernels = existsSync(path) && (await import(/* @vite-ignore */ path));
    return {
      async check(subject) {
        const cases = subject.cases();
        for (const call of callsIn(subject)) {
          const trial = callTrial(subject, cases, call);
          const output = await dispatch(
            { module, entryPoint: `golden_run_${call.symbol}` },
            [inputBytes(trial), trial.batch.randoms],
            outputLength(trial),
            Math.ceil(trial.batch.inputs.length / (call.width ?? 1) / WORKGROUP_SIZE),
          );
          verify(call.onValues ? excusingFloats(trial) : trial, output);
        }
        if (kernels) await checkKernel(await gpuDevice(), kernels, subject, cases);
      },
    };
  },
};

function callsIn(subject: Subject): Call[] {
  return callsOf(subject, isNative).flatMap((call) =>
    call.width ? [{ ...call, symbol: `${call.symbol}_bits`, onValues: false }, call] : [call],
  );
}

function isNative(side: Side): boolean {
  return side.native === true && side.bits === 32;
}

/** WGSL promises the bits of an f32 only when it is a normal number. */
function excusingFloats(trial: Trial): Trial {
  const isUnpromised = ({ unit }: Side, code: bigint): boolean =>
    unit === "f32" && code !== 0n && [0n, 0xffn].includes((code >> 23n) & 0xffn);
  const { from, to } = trial.subject;
  return {
    ...trial,
    excuses: (input, result) => isUnpromised(from, input) || isUnpromised(to, result),
  };
}

function entryPoint(subject: Subject, call: Call, prefix: string): string {
  const result = shapeOf(subject.to, call);
  const args = [load("golden_src", shapeOf(subject.from, call))];
  if (subject.randomBits) args.push(load("golden_random", shapeOf(RANDOM_SIDE, call)));
  return `
@compute @workgroup_size(${WORKGROUP_SIZE})
fn golden_run_${call.symbol}(@builtin(global_invocation_id) golden_id: vec3<u32>) {
  _ = &golden_random;
  if (golden_id.x * ${result.words}u >= arrayLength(&golden_dst)) { return; }
  let golden_result: ${result.type} = ${prefix}${call.symbol}(${args.join(", ")});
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
