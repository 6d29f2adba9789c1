/** WGSL for readers, in which a value may be a float, and may be four lanes wide. */
import { FLOAT_ROUTINES, isVector, LANES, type FloatRoutine } from "../ir/floats.ts";
import type { KernelFunction } from "../ir/kernel/function.ts";
import { apply, isConstant, MEANINGS, type Buffer, type Node, type Operation } from "../ir/node.ts";
import { snakeVariable } from "../model/names.ts";
import {
  curlyStatements,
  printFunction,
  type Externals,
  type FunctionSyntax,
  type Parts,
} from "./function.ts";
import { call, grouped, infix, OPERATORS, type Code, type Language } from "./syntax.ts";
import { WGSL } from "./wgsl.ts";

const AXES = [..."xyzw"];
const ROUTINES_OF_OPERATIONS: Partial<Record<Node["op"], FloatRoutine>> = {
  fadd: "plus",
  fmul: "times",
  fmulExact: "times",
  fdiv: "over",
};
const FLOAT_OPERATORS: Partial<Record<FloatRoutine, string>> = {
  times: "*",
  plus: "+",
  minus: "-",
  over: "/",
};

function routineOf({ op, callee }: Node): FloatRoutine | undefined {
  return ROUTINES_OF_OPERATIONS[op] ?? FLOAT_ROUTINES.find((routine) => routine === callee?.key);
}

function isFloat(node: Node): boolean {
  if (node.op === "select") return node.args.slice(1).some(isFloat);
  if (node.op === "input") return node.text === "tensorScale";
  return node.op === "itof" || routineOf(node) !== undefined;
}

/** Its value in each lane, if that is known now. */
function constantsOf(node: Node): number[] | undefined {
  if (isConstant(node)) return AXES.map(() => node.lo);
  const isLanes = node.callee?.key === LANES;
  if (!isLanes && (!(node.op in MEANINGS) || !isVector(node) || isFloat(node))) return undefined;
  const args: number[][] = [];
  for (const arg of node.args) {
    const constants = constantsOf(arg);
    if (!constants) return undefined;
    args.push(constants);
  }
  const inLane = (lane: number): number[] => args.map((arg) => arg[lane]!);
  return isLanes ? inLane(0) : AXES.map((_, lane) => apply(node.op as Operation, inLane(lane)));
}

/** WGSL has no literal for infinity or NaN, and promises nothing for them. */
/** Exact, since WGSL may round a literal either way. */
function floatLiteral(bits: number): Code {
  const magnitude = Math.min(bits & 0x7fffffff, 0x7f7fffff);
  const [size] = new Float32Array(Uint32Array.of(magnitude).buffer) as unknown as [number];
  const field = magnitude >>> 23;
  const fraction = (2 * (magnitude & 0x7fffff)).toString(16).padStart(6, "0");
  const digits = `${Math.sign(field)}.${fraction}`.replace(/\.?0*$/, "") || "0";
  const isShort = Number.isInteger(256 * size) && size < 2 ** 16;
  const text = isShort ? `${size}f` : `0x${digits}p${Math.max(field, 1) - 127}f`;
  return bits >>> 31 ? { text: `-${text}`, chain: "sign" } : { text };
}

const typeOf = (node: Node, lane: string): string => (isVector(node) ? `vec4<${lane}>` : lane);

function asFloat(node: Node, code: Code): Code {
  if (isConstant(node)) return floatLiteral(node.lo);
  const constants = constantsOf(node);
  if (constants) return call("vec4", constants.map(floatLiteral));
  return isFloat(node) ? code : call(`bitcast<${typeOf(node, "f32")}>`, [code]);
}

function asWord(node: Node, code: Code): Code {
  return isFloat(node) ? call(`bitcast<${typeOf(node, "u32")}>`, [code]) : code;
}

/** Only arithmetic mixes a vector with a scalar. */
function widened(node: Node, args: readonly Code[]): Code[] {
  return args.map((code, at) =>
    isVector(node) && !isVector(node.args[at]!) ? call("vec4", [code]) : code,
  );
}

function onFloats(node: Node, routine: FloatRoutine, args: readonly Code[]): Code {
  const [a, b] = args.map((code, at) => asFloat(node.args[at]!, code)) as [Code, Code];
  if (routine === "smaller") return call("min", widened(node, [a, b]));
  if (routine === "negated") return { text: `-${grouped(a)}`, chain: "sign" };
  return FLOAT_OPERATORS[routine] ? infix(a, FLOAT_OPERATORS[routine], b) : a;
}

function languageWith(externals: Externals, loaderOf: (buffer: Buffer) => string): Language {
  const scalar = (node: Node, args: readonly Code[]): Code => {
    if (!node.source) return externals.call(node, args);
    const { buffer } = node.source;
    return buffer.place === "table"
      ? { text: `${externals.table(buffer)}[${args[0]!.text}]` }
      : call(loaderOf(buffer), args);
  };
  return {
    ...WGSL,
    operation(node, given) {
      const [routine, constants] = [routineOf(node), constantsOf(node)];
      const literal = (value: number): string =>
        node.isFlag ? String(value === 1) : `${value > 0xff ? `0x${value.toString(16)}` : value}u`;
      if (constants) return { text: `vec4(${constants.map(literal).join(", ")})` };
      if (routine) return onFloats(node, routine, given);
      const typed = node.op === "select" && isFloat(node) ? asFloat : asWord;
      const args = given.map((code, at) =>
        node.args[at]!.isFlag ? code : typed(node.args[at]!, code),
      );
      if (node.callee?.key === LANES) return call("vec4", args);
      if (node.op === "itof") return call(typeOf(node, "f32"), [call(typeOf(node, "i32"), args)]);
      if (node.op === "load" || node.op === "call") {
        if (!isVector(node)) return scalar(node, args);
        const lane = (axis: string): Code[] =>
          args.map((code, at) =>
            isVector(node.args[at]!) ? { text: `${grouped(code)}.${axis}` } : code,
          );
        return call(
          "vec4",
          AXES.map((axis) => scalar(node, lane(axis))),
        );
      }
      const operator = OPERATORS[node.op] ?? "";
      if (/^[-+*/%]$/.test(operator)) return WGSL.operation(node, args);
      const [a, b] = widened(node, args);
      const isLogical = isVector(node) && (node.op === "both" || node.op === "either");
      return isLogical ? infix(a!, operator[0]!, b!) : WGSL.operation(node, widened(node, args));
    },
  };
}

function quadOf(value: Node, parts: Parts): string {
  const floats = asFloat(value, { text: parts.value(value) });
  return (isVector(value) ? floats : call("vec4", [floats])).text;
}

const RUN_TYPE = "array<vec4<f32>, 8>";

export interface ReaderSyntax {
  readonly name: string;
  readonly parameters: readonly string[];
  /** The call that reads a run of whole rows. */
  whole(place: readonly string[]): string;
  /** The function that gives a tensor's word. */
  loaderOf(buffer: Buffer): string;
}

export function printWgslReader(
  kernel: KernelFunction,
  { name, parameters, whole, loaderOf }: ReaderSyntax,
  externals: Externals,
): string {
  const syntax: FunctionSyntax = {
    language: languageWith(externals, loaderOf),
    comment: (text) => `// ${text}`,
    statements: {
      ...curlyStatements(snakeVariable, "var"),
      store({ buffer, index, value }, parts) {
        const [name, lane] = [snakeVariable(buffer.name), parts.value(index)];
        const float = asFloat(value, { text: parts.value(value) });
        return `${name}[${lane} / 4u][${lane} % 4u] = ${float.text};`;
      },
      run: ({ routine, args }, parts) =>
        routine === "return"
          ? `return array(${args.map((arg) => quadOf(arg as Node, parts)).join(", ")});`
          : `var ${snakeVariable((args[0] as Buffer).name)} = ${whole(args.slice(1).map((arg) => parts.value(arg as Node)))};`,
    },
    wrap: (_, body) => [`fn ${name}(${parameters.join(", ")}) -> ${RUN_TYPE} {`, ...body, "}"],
  };
  return printFunction(name, kernel, syntax);
}
