/** WebAssembly text. Every scalar is an i32, and a buffer is an address. */
import { isBuffer, statementsOf, touchedBy, type KernelFunction } from "../ir/kernel/function.ts";
import { FLOAT_OPERATIONS, isFloatOperation, type Buffer, type Node } from "../ir/node.ts";
import type { SimdFrame } from "../machines/frame.ts";
import { form } from "../machines/wasm.ts";
import { printFunction, type FunctionSyntax } from "./function.ts";
import type { Code, Language } from "./syntax.ts";

const LINE_WIDTH = 100;

const INSTRUCTIONS: Partial<Record<Node["op"], string>> = {
  add: "add",
  sub: "sub",
  minus: "sub",
  mul: "mul",
  div: "div_u",
  rem: "rem_u",
  and: "and",
  or: "or",
  xor: "xor",
  shl: "shl",
  shr: "shr_u",
  clz: "clz",
  eq: "eq",
  ne: "ne",
  lt: "lt_u",
  le: "le_u",
  gt: "gt_u",
  ge: "ge_u",
  not: "eqz",
  both: "and",
  either: "or",
};

const get = (name: string): string => form("local.get", `$${name}`);
const set = (name: string, value: string): string => form("local.set", `$${name}`, value);
const number = (value: number | string): string => `(i32.const ${value})`;

/** Puts a form's operands on lines of their own where it is too long for one. */
export function layOutForm(text: string, indent: string): string {
  const firstOperand = text.indexOf("(", 1);
  if (indent.length + text.length <= LINE_WIDTH || firstOperand < 0) return indent + text;
  const operands: string[] = [];
  let depth = 0;
  let start = firstOperand;
  for (let at = firstOperand; at < text.length - 1; at++) {
    if (text[at] === "(" && depth++ === 0) start = at;
    if (text[at] === ")" && --depth === 0) operands.push(text.slice(start, at + 1));
  }
  const lines = operands.map((operand) => layOutForm(operand, `${indent}  `));
  return `${indent}${text.slice(0, firstOperand - 1)}\n${lines.join("\n")})`;
}

/** Registers that are parts of one value are declared on one line. */
export function vectorLocals({ variables }: SimdFrame): string[] {
  const lines = new Map<string, string[]>();
  for (const name of variables) {
    const value = name.split(".")[0]!;
    lines.set(value, [...(lines.get(value) ?? []), `(local $${name} v128)`]);
  }
  return Array.from(lines.values(), (locals) => locals.join(" "));
}

/** A module's functions, with the tables that they load into memory. */
export class WatModule {
  readonly parts: string[] = [];
  /** Tables and local arrays lie at the start of memory. Its caller leaves this many bytes to them. */
  scratchBytes = 0;
  readonly #tables = new Set<Buffer>();

  add(name: string, kernel: KernelFunction, frame?: SimdFrame): void {
    const touched = [...touchedBy(kernel)].filter(isBuffer);
    const places = new Map<string, number>();
    let end = 0;
    const reserve = ({ name, place, length, entries }: Buffer): number => {
      places.set(`${place} ${name}`, end);
      const start = end;
      end += 16 * Math.ceil((length ?? entries!.length) / 4);
      this.scratchBytes = Math.max(this.scratchBytes, end);
      return start;
    };
    const tables = touched.filter(({ place }) => place === "table");
    const loads = tables.map((table) =>
      form(
        "memory.init",
        `$${table.name}`,
        number(reserve(table)),
        number(0),
        number(4 * table.entries!.length),
      ),
    );
    for (const table of tables.filter((each) => !this.#tables.has(each))) {
      const bytes = Buffer.from(Uint32Array.from(table.entries!).buffer)
        .toString("hex")
        .replace(/../g, "\\$&");
      this.parts.push(
        `  (data $${table.name}\n${bytes
          .match(/.{1,90}/g)!
          .map((line) => `    "${line}"`)
          .join("\n")})\n`,
      );
      this.#tables.add(table);
    }

    /** An instruction's offset, and the address to add to it. */
    const locate = (
      buffer: Buffer,
      index: string,
      unit: number = buffer.unit,
    ): [offset: string[], address: string] => {
      const bytes = unit === 8 ? index : form("i32.shl", index, number(2));
      const start = places.get(`${buffer.place} ${buffer.name}`);
      if (start !== undefined) return [[`offset=${start}`], bytes];
      return [
        [],
        index === number(0) ? get(buffer.name) : form("i32.add", get(buffer.name), bytes),
      ];
    };
    const load = (buffer: Buffer, index: string, bits: number): string => {
      const [offset, address] = locate(buffer, index);
      return form(bits === 32 ? "i32.load" : `i32.load${bits}_u`, ...offset, address);
    };

    let spares = 0;
    const language: Language<Code & { spares?: number }> = {
      spell: (each) => each,
      literal: (digits) => ({ text: number(digits) }),
      variable: (text) => ({ text: get(text) }),
      operation(node, args) {
        const [a, b, c] = args.map(({ text }) => text) as [string, string, string];
        const used = Math.max(...args.map((arg) => arg.spares ?? 0));
        const asFloat = (word: string): string => form("f32.reinterpret_i32", word);
        if (node.op === "min" || node.op === "max") {
          // There is no such instruction, and the test needs each operand again.
          const [x, y] = [`spare.${used}`, `spare.${used + 1}`];
          spares = Math.max(spares, used + 2);
          const test = form(node.op === "min" ? "i32.lt_u" : "i32.gt_u", get(x), get(y));
          return {
            text: form(
              "select",
              form("local.tee", `$${x}`, a),
              form("local.tee", `$${y}`, b),
              test,
            ),
            spares: used + 2,
          };
        }
        const text =
          node.op === "select"
            ? form("select", b, c, a)
            : node.op === "load"
              ? load(node.source!.buffer, a, node.source!.bits)
              : node.op === "itof"
                ? form("i32.reinterpret_f32", form("f32.convert_i32_s", a))
                : isFloatOperation(node.op)
                  ? form(
                      "i32.reinterpret_f32",
                      form(`f32.${FLOAT_OPERATIONS[node.op]}`, asFloat(a), asFloat(b)),
                    )
                  : form(`i32.${INSTRUCTIONS[node.op]}`, ...args.map((arg) => arg.text));
        return { text, spares: used };
      },
      value: (code) => code.text,
      declare: set,
    };

    const nested = (head: string, lines: readonly string[]): string[] => [
      head,
      ...lines.map((line) => `  ${line}`),
      ")",
    ];
    const syntax: FunctionSyntax = {
      language,
      comment: (text) => `;; ${text}`,
      statements: {
        variable: ({ name, value }, parts) => set(name, parts.value(value)),
        assign: ({ name, value }, parts) => set(name, parts.value(value)),
        array: ({ buffer }) =>
          form("memory.fill", number(reserve(buffer)), number(0), number(4 * buffer.length!)),
        pointer({ name, buffer, offset }, parts) {
          const start = places.get(`${buffer.place} ${buffer.name}`);
          return set(
            name,
            form(
              "i32.add",
              start === undefined ? get(buffer.name) : number(start),
              parts.value(offset),
            ),
          );
        },
        store({ buffer, index, value, bits, mode }, parts) {
          const [offset, address] = locate(buffer, parts.value(index));
          const word =
            mode === "set"
              ? parts.value(value)
              : form("i32.or", load(buffer, parts.value(index), bits), parts.value(value));
          return form(bits === 32 ? "i32.store" : `i32.store${bits}`, ...offset, address, word);
        },
        run({ args: [buffer, start, length] }, parts) {
          return form(
            "memory.fill",
            locate(buffer as Buffer, parts.value(start as Node))[1],
            number(0),
            parts.value(length as Node),
          );
        },
        return: ({ value }, parts) => form("return", parts.value(value as Node)),
        if: ({ test, body }, parts) =>
          nested(`(if ${parts.value(test)} (then`, parts.block(body)).with(-1, "))"),
        loop({ name, from, to, step, body }, parts) {
          const next = form("local.tee", `$${name}`, form("i32.add", get(name), parts.value(step)));
          const turns = nested(`(loop $${name}`, [
            ...parts.block(body),
            form("br_if", `$${name}`, form("i32.lt_u", next, parts.value(to))),
          ]);
          const guarded = nested(`(block $no_${name}`, [
            form("br_if", `$no_${name}`, form("i32.ge_u", get(name), parts.value(to))),
            ...turns,
          ]);
          return [set(name, parts.value(from)), ...(from.hi < to.lo ? turns : guarded)];
        },
      },
      wrap({ parameters, result }, body) {
        const scalars = new Set(
          statementsOf(kernel.body).flatMap((statement) =>
            "name" in statement ? statement.name : [],
          ),
        );
        const locals = [
          ...scalars,
          ...Array.from({ length: spares }, (_, at) => `spare.${at}`),
        ].map((each) => `(local $${each} i32)`);
        const constants = [...(frame?.constants ?? [])];
        const list = parameters.map(
          ({ argument }) => `(param $${isBuffer(argument) ? argument.name : argument.text} i32)`,
        );
        const rows = (items: readonly string[]): string[] =>
          items.join(" ").match(/\(.{1,90}\)(?= |$)/g) ?? [];
        const head = [
          ...rows([...list, ...(result ? ["(result i32)"] : [])]),
          ...rows([
            ...locals,
            ...constants.map(([each]) => `(local $${each} v128)`),
            ...(frame ? vectorLocals(frame) : []),
          ]),
        ];
        const starts = [
          ...constants.map(([each]) => set(each, `(global.get $${name}/${each})`)),
          ...loads,
        ];
        const laidOut = [...starts, ...body].map((line) =>
          line.endsWith(")")
            ? layOutForm(line.trimStart(), `    ${/^ */.exec(line)![0]}`)
            : `    ${line}`,
        );
        return [
          ...constants.map(
            ([each, value]) => `  (global $${name}/${each} (mut v128) (v128.const ${value}))`,
          ),
          `  (func (export "${name}")`,
          ...head.map((line) => `    ${line}`),
          "",
          `${laidOut.join("\n").replace(/\n +(\)+)$/gm, "$1")})`,
        ];
      },
    };
    this.parts.push(printFunction(name, kernel, syntax));
  }
}
