/** Prints a whole kernel function. A language gives the syntax of each statement. */
import {
  isBuffer,
  resultOf,
  touchedBy,
  type Argument,
  type KernelFunction,
  type Statement,
} from "../ir/kernel/function.ts";
import type { Buffer, Node } from "../ir/node.ts";
import { printExpression, type Code, type Language } from "./syntax.ts";

type Of<Kind extends Statement["kind"]> = Statement & { readonly kind: Kind };

/** What a function's code names outside itself. */
export interface Externals {
  call(node: Node, args: readonly Code[]): Code;
  table(buffer: Buffer): string;
  /** An object whose methods do the f32 operations, in place of the language's usual functions. */
  readonly floats?: string;
}

export interface Signature {
  readonly name: string;
  readonly parameters: readonly { readonly argument: Argument; readonly isUsed: boolean }[];
  readonly result: Argument | undefined;
}

/** Prints a statement's parts. */
export interface Parts {
  value(node: Node): string;
  /** In brackets, if an operator beside it would need them. */
  operand(node: Node): string;
  block(body: readonly Statement[]): string[];
}

export interface FunctionSyntax<Printed extends Code = Code> {
  readonly language: Language<Printed>;
  readonly statements: {
    [Kind in Exclude<Statement["kind"], "let" | "simd">]?: (
      statement: Of<Kind>,
      parts: Parts,
    ) => string | string[];
  };
  comment(text: string): string;
  wrap(signature: Signature, body: string[]): string[];
}

export function printFunction<Printed extends Code>(
  name: string,
  kernel: KernelFunction,
  syntax: FunctionSyntax<Printed>,
): string {
  const { language } = syntax;
  const printBlock = (body: readonly Statement[], outer: ReadonlyMap<Node, string>): string[] => {
    const names = new Map(outer);
    const print = (node: Node): Printed =>
      printExpression(node, language, (each) => names.get(each));
    const parts: Parts = {
      value: (node) => language.value(print(node)),
      operand: (node) =>
        /^[\w.]+$/.test(parts.value(node)) ? parts.value(node) : `(${parts.value(node)})`,
      block: (inner) => printBlock(inner, names),
    };
    return body.flatMap((statement, at) => {
      if (statement.kind === "simd") return statement.lines;
      if (statement.kind !== "let") {
        const spell = syntax.statements[statement.kind] as
          ((statement: Statement, parts: Parts) => string | string[]) | undefined;
        if (!spell) throw new Error(`this language has no statement ${statement.kind}`);
        return spell(statement, parts);
      }
      const { reason, value } = statement;
      const line = language.declare(language.spell(statement.name), parts.value(value), value);
      if (value.args.length > 0) names.set(value, statement.name);
      return [
        ...(reason !== undefined && at > 0 ? [""] : []),
        ...(reason ? [syntax.comment(reason)] : []),
        line,
      ];
    });
  };
  const touched = touchedBy(kernel);
  const parameters = kernel.parameters.map((argument) => ({
    argument,
    isUsed: touched.has(argument),
  }));
  return `${syntax.wrap({ name, parameters, result: resultOf(kernel) }, printBlock(kernel.body, new Map())).join("\n")}\n`;
}

/** The statements that C, TypeScript and WGSL write alike. */
export function curlyStatements(
  spell: (name: string) => string,
  counter: string,
): FunctionSyntax["statements"] {
  return {
    assign: ({ name, value }, parts) => `${spell(name)} = ${parts.value(value)};`,
    if: ({ test, body }, parts) => [`if (${parts.value(test)}) {`, ...parts.block(body), "}"],
    loop({ name: given, from, to, step, body }, parts) {
      const name = spell(given);
      const next = step.lo === 1 && step.hi === 1 ? `${name}++` : `${name} += ${parts.value(step)}`;
      return [
        `for (${counter} ${name} = ${parts.value(from)}; ${name} < ${parts.operand(to)}; ${next}) {`,
        ...parts.block(body),
        "}",
      ];
    },
    return: ({ value }, parts) =>
      `return ${isBuffer(value) ? spell(value.name) : parts.value(value)};`,
  };
}

/** A table's entries, a few to a line. */
export function tableLines(entries: readonly number[], suffix = ""): string {
  const isWide = entries.some((entry) => entry > 0xffff);
  const texts = entries.map(
    (entry) => `${isWide ? `0x${entry.toString(16).padStart(8, "0")}` : entry}${suffix},`,
  );
  return texts
    .join(" ")
    .match(/\S.{0,88},(?= |$)/g)!
    .join("\n");
}
