/** Runs the generated WGSL types on Dawn. */
import { dispatch } from "../gpu.ts";
import { compileBeside, wgslRunner } from "../shaders.ts";
import type { Suite } from "../suite.ts";
import { withCheck } from "./checks.ts";
import { everyIndex, functionName, interleaved, operandCount, wordsOf } from "./subject.ts";
import type { Access, NumberType, TypeSubject } from "./subject.ts";

const WORKGROUP_SIZE = 64;

const ACTIONS = ["get", "set", "atomic"] as const;
type Action = (typeof ACTIONS)[number];

const BINDINGS = `
@group(0) @binding(0) var<storage, read> golden_src: array<u32>;
@group(0) @binding(1) var<storage, read> golden_jobs: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> golden_dst: array<u32>;
@group(0) @binding(2) var<storage, read_write> golden_shared: array<atomic<u32>>;
`;

function has(operation: string): boolean {
  return !operation.endsWith("64");
}

/** Job `i` holds two operands. `golden_src` has two words for it: its operation's number, and a third. */
function applyEntry(type: TypeSubject, prefix: string): string {
  const cases = type.has.flatMap((operation, number) => {
    const operands = ["job.x", "job.y", "golden_src[2u * id.x + 1u]"].slice(
      0,
      operandCount(operation),
    );
    const call = `${prefix}${functionName(type, operation)}(${operands.join(", ")})`;
    return has(operation) ? `case ${number}u: { golden_dst[2u * id.x] = u32(${call}); }` : [];
  });
  return `
@compute @workgroup_size(${WORKGROUP_SIZE})
fn golden_apply_${type.name}(@builtin(global_invocation_id) id: vec3<u32>) {
  if (id.x >= arrayLength(&golden_jobs)) { return; }
  let job = golden_jobs[id.x];
  switch (golden_src[2u * id.x]) {
    ${cases.join("\n    ")}
    default: {}
  }
}`;
}

/** A job is an index and a code; `golden_shared` starts as the array. */
function accessCases(type: TypeSubject, name: string): Record<Action, string> {
  const straddles = 32 % type.side.stride !== 0;
  const places = [`${name}_word(job.x)`, ...(straddles ? [`${name}_last_word(job.x)`] : [])];
  const gather = (load: (place: string) => string): string =>
    `${straddles ? "vec2" : ""}(${places.map(load).join(", ")})`;
  const seen = gather((place) => `atomicLoad(&golden_shared[${place}])`);
  const scatter = (store: string): string =>
    places
      .map((place, at) => `${store}(&golden_shared[${place}], words${straddles ? `[${at}]` : ""});`)
      .reverse()
      .join(" ");
  const code = `${name}_get(${gather((place) => `golden_src[${place}]`)}, job.x)`;
  return {
    get: `atomicStore(&golden_shared[job.x], ${code});`,
    set: `let words = ${name}_set(${seen}, job.x, job.y); ${scatter("atomicStore")}`,
    atomic: `let seen = ${seen}; let words = seen ^ ${name}_set(seen, job.x, job.y); ${scatter("atomicXor")}`,
  };
}

/** One workgroup. The first job says which case to run, and how many invocations share the rest. */
function accessEntry({ subjects: types, wgslPrefix }: Suite<TypeSubject>): string {
  const cases = types
    .map((type) => accessCases(type, wgslPrefix + type.name))
    .flatMap((bodies) => ACTIONS.map((action) => bodies[action]))
    .map((body, number) => `case ${number}u: { ${body} }`);
  return `
@compute @workgroup_size(${WORKGROUP_SIZE})
fn golden_access(@builtin(local_invocation_index) lane: u32) {
  for (var i = lane; i < arrayLength(&golden_src); i += ${WORKGROUP_SIZE}u) {
    atomicStore(&golden_shared[i], golden_src[i]);
  }
  storageBarrier();
  let lanes = golden_jobs[0].y;
  for (var i = 1u + lane; lane < lanes && i < arrayLength(&golden_jobs); i += lanes) {
    let job = golden_jobs[i];
    switch (golden_jobs[0].x) {
      ${cases.join("\n      ")}
      default: {}
    }
  }
}`;
}

function accessesOf({ subjects: types }: Suite<TypeSubject>, module: GPUShaderModule): Access[] {
  const stage = { module, entryPoint: "golden_access" };
  const run = (type: NumberType, action: Action, bytes: Uint8Array, jobs: Uint32Array) => {
    const first = ACTIONS.length * types.findIndex(({ name }) => name === type.name);
    const header = [first + ACTIONS.indexOf(action), action === "set" ? 1 : WORKGROUP_SIZE];
    const outputBytes = action === "get" ? 2 * jobs.length : bytes.length;
    return dispatch(stage, [bytes, Uint32Array.from([...header, ...jobs])], outputBytes, 1);
  };
  const writer =
    (action: Action): Access["write"] =>
    (type, bytes, writes) =>
      run(type, action, bytes, interleaved(writes));
  const read: Access["read"] = async (type, bytes) =>
    wordsOf(await run(type, "get", bytes, everyIndex(type, bytes)));
  return [
    { title: "get and set", read, write: writer("set") },
    { title: "atomicXor", write: writer("atomic") },
  ];
}

export const wgsl = wgslRunner({
  async open(suite: Suite<TypeSubject>) {
    const entries = suite.subjects.map((type) => applyEntry(type, suite.wgslPrefix));
    const module = await compileBeside(suite, BINDINGS, ...entries, accessEntry(suite));
    return withCheck({
      has,
      async apply(type, calls) {
        const starts = [0];
        for (const { inputs } of calls) starts.push(starts.at(-1)! + inputs.length);
        const jobs = new Uint32Array(starts.at(-1)!);
        const numbers = new Uint32Array(jobs.length);
        for (const [at, { name, inputs, addends }] of calls.entries()) {
          jobs.set(inputs, starts[at]);
          numbers.fill(type.has.indexOf(name), starts[at], starts[at + 1]);
          addends.forEach((addend, index) => (numbers[starts[at]! + 2 * index + 1] = addend));
        }
        const output = await dispatch(
          { module, entryPoint: `golden_apply_${type.name}` },
          [numbers, jobs],
          jobs.byteLength,
          Math.ceil(jobs.length / 2 / WORKGROUP_SIZE),
        );
        return calls.map((_, at) => wordsOf(output).subarray(starts[at], starts[at + 1]));
      },
      accesses: accessesOf(suite, module),
    });
  },
});
