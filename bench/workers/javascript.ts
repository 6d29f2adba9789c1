/** One JavaScript contestant. Takes its kind, and the folder of the generated files. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { camelCase } from "../../generator/model/names.ts";
import { ARRAY_TYPES } from "../../templates/golden/support/modules.ts";
import type { ArrayFunction, Elements, Sides } from "../harness/conversions.ts";
import { copy, sameBytes, serve, viewOf } from "./serve.ts";
import type { ArrayClass, Prepared, Request } from "./serve.ts";

type Prepare = (request: Request) => Prepared | undefined;
type Numbers = ArrayBufferView & { [index: number]: number; readonly length: number };
type Scalar = (value: number) => number;

const THREE_UTILS: string = "three/src/extras/DataUtils.js";

const [kind, folder] = process.argv.slice(2) as [string, string];
const sides = JSON.parse(readFileSync(join(folder, "sides.json"), "utf8")) as Record<string, Sides>;

function importOurs<Export>(): Promise<Record<string, Export>> {
  return import(pathToFileURL(join(folder, "ts/timed.ts")).href);
}

async function ourArrays(isResident: boolean): Promise<Prepare> {
  const ours = await importOurs<ArrayFunction>();
  return ({ task, src, dst, expected, memory }) => {
    const { from, to } = sides[task]!;
    const source = viewOf<Elements>(ARRAY_TYPES[from.unitType], src);
    const target = viewOf<Elements>(ARRAY_TYPES[to.unitType], dst);
    const convert = ours[`${camelCase(task)}Array`]!;
    const options = isResident ? { memory } : undefined;
    return { run: () => convert(source, target, options), isRight: () => sameBytes(dst, expected) };
  };
}

/** For peers that know only f16. `Half` is how they see its codes. */
function halves<Half>(
  Half: ArrayClass<Half>,
  encode: (src: Numbers, dst: Half) => void,
  decode: (src: Half, dst: Float32Array) => void,
): Prepare {
  return ({ task, src, dst, expected }) => {
    const isRight = (): boolean => sameBytes(dst, expected);
    if (task === "f16_to_f32") {
      const [codes, values] = [viewOf(Half, src), viewOf(Float32Array, dst)];
      return { run: () => decode(codes, values), isRight };
    }
    if (task !== "f32_to_f16" && task !== "f64_to_f16") return undefined;
    const values = viewOf<Numbers>(task === "f32_to_f16" ? Float32Array : Float64Array, src);
    const codes = viewOf(Half, dst);
    return { run: () => encode(values, codes), isRight };
  };
}

/** A loop that is compiled afresh, so that it sees one type of array as a user's would. */
function freshLoop(): (src: Numbers, dst: Numbers, convert?: Scalar) => void {
  const body = "for (let i = 0; i < src.length; i++) dst[i] = convert ? convert(src[i]) : src[i];";
  return new Function("src", "dst", "convert", `${body} // ${loops++}`) as () => void;
}
let loops = 0;

function loopsOver(Half: ArrayClass<Numbers>, encode?: Scalar, decode?: Scalar): Prepare {
  return (request) => {
    const loop = freshLoop();
    return halves(
      Half,
      (src, dst) => loop(src, dst, encode),
      (src, dst) => loop(src, dst, decode),
    )(request);
  };
}

function only(wanted: (task: string) => boolean, prepare: Prepare): Prepare {
  return (request) => (wanted(request.task) ? prepare(request) : undefined);
}

const KINDS: Record<string, () => Prepare | Promise<Prepare>> = {
  copy: () => copy,
  array: () => ourArrays(false),
  resident: () => ourArrays(true),
  async plain() {
    const prepare = await ourArrays(false);
    Reflect.deleteProperty(globalThis, "WebAssembly");
    return prepare;
  },
  async scalar() {
    const { f64ToF16 } = await importOurs<Scalar>();
    return only((task) => task === "f64_to_f16", loopsOver(Uint16Array, f64ToF16));
  },
  async f16round() {
    const { f16round, Float16Array } = await import("@petamoriken/float16");
    return ({ task, count, src, expected }) => {
      if (task !== "f64_to_f16") return undefined;
      const [values, dst, loop] = [viewOf(Float64Array, src), new Float32Array(count), freshLoop()];
      const isRight = (): boolean =>
        sameBytes(dst, Float32Array.from(viewOf(Float16Array, expected)));
      return { run: () => loop(values, dst, f16round), isRight };
    };
  },
  async float16() {
    const { Float16Array } = await import("@petamoriken/float16");
    type Half = InstanceType<typeof Float16Array>;
    return halves<Half>(
      Float16Array,
      (src, dst) => dst.set(src),
      // Indexing would go through a proxy.
      (src, dst) => src.forEach((value, at) => (dst[at] = value)),
    );
  },
  async three() {
    const utils = (await import(THREE_UTILS)) as Record<string, Scalar>;
    const prepare = loopsOver(Uint16Array, utils["toHalfFloat"], utils["fromHalfFloat"]);
    return only((task) => task !== "f64_to_f16", prepare);
  },
  native: () => loopsOver(Reflect.get(globalThis, "Float16Array") as ArrayClass<Numbers>),
};

await serve(await KINDS[kind]!());
