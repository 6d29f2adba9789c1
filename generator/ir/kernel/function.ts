/** The kernel form: whole functions over words and buffers, which each language prints. */
import { reachable, type Program } from "../program.ts";
import type { Buffer, Node } from "../node.ts";

export type Argument = Node | Buffer;

/** `merge` ors the value in. Where threads share the place, it and `max` are atomic. */
export type StoreMode = "set" | "merge" | "atomicMerge" | "atomicMax";

export type Statement =
  | {
      readonly kind: "let";
      readonly name: string;
      readonly value: Node;
      readonly reason?: string | undefined;
    }
  | { readonly kind: "variable" | "assign"; readonly name: string; readonly value: Node }
  /** A local array, which starts as zeros, or as a copy of one that was passed. */
  | { readonly kind: "array"; readonly buffer: Buffer; readonly copyOf?: Buffer | undefined }
  | {
      readonly kind: "store";
      readonly buffer: Buffer;
      readonly index: Node;
      readonly value: Node;
      readonly bits: number;
      readonly mode: StoreMode;
    }
  | {
      readonly kind: "loop";
      readonly name: string;
      readonly from: Node;
      readonly to: Node;
      readonly step: Node;
      /** Left open, it is the compiler's choice. */
      readonly isUnrolled: boolean | undefined;
      readonly body: Statement[];
    }
  | { readonly kind: "if"; readonly test: Node; readonly body: Statement[] }
  | { readonly kind: "return"; readonly value: Argument }
  /** Calls the target's run-time code. `sizes` are known when it is compiled. */
  | {
      readonly kind: "run";
      readonly routine: string;
      readonly sizes: readonly number[];
      readonly args: readonly Argument[];
    }
  /** Names the address of a byte, for SIMD code. */
  | {
      readonly kind: "pointer";
      readonly name: string;
      readonly buffer: Buffer;
      readonly offset: Node;
    }
  | { readonly kind: "simd"; readonly lines: readonly string[]; readonly args: readonly Node[] };

export interface KernelFunction {
  readonly parameters: readonly Argument[];
  readonly body: readonly Statement[];
}

export function isBuffer(argument: Argument): argument is Buffer {
  return "unit" in argument;
}

export function argumentsOf(statement: Statement): Argument[] {
  switch (statement.kind) {
    case "let":
    case "variable":
    case "assign":
    case "return":
      return [statement.value];
    case "array":
      return statement.copyOf ? [statement.copyOf] : [];
    case "store":
      return [statement.buffer, statement.index, statement.value];
    case "loop":
      return [statement.from, statement.to, statement.step];
    case "if":
      return [statement.test];
    case "run":
    case "simd":
      return [...statement.args];
    case "pointer":
      return [statement.buffer, statement.offset];
    default:
      return [];
  }
}

export function statementsOf(body: readonly Statement[]): Statement[] {
  return body.flatMap((statement) => [
    statement,
    ...("body" in statement ? statementsOf(statement.body) : []),
  ]);
}

/** Every node and buffer that the function touches. */
export function touchedBy({ body }: KernelFunction): Set<Argument> {
  const direct = statementsOf(body).flatMap(argumentsOf);
  const nodes = reachable(direct.filter((argument): argument is Node => !isBuffer(argument)));
  return new Set([...direct, ...nodes, ...nodes.flatMap(({ source }) => source?.buffer ?? [])]);
}

/** Leaves out the last parameters if they go unused, for a language whose callers may still pass them. */
export function withoutIdleEnd(kernel: KernelFunction): KernelFunction {
  const touched = touchedBy(kernel);
  const last = kernel.parameters.findLastIndex((parameter) => touched.has(parameter));
  return { ...kernel, parameters: kernel.parameters.slice(0, last + 1) };
}

/** What it returns: a word, a local array, or nothing. */
export function resultOf({ body }: KernelFunction): Argument | undefined {
  return statementsOf(body).findLast((statement) => statement.kind === "return")?.value;
}

export function functionOf({ inputs, bindings, results }: Program): KernelFunction {
  const lets = bindings.map(({ node, name, step }, at): Statement => {
    const reason = step === bindings[at - 1]?.step ? undefined : (step.reason ?? "");
    return { kind: "let", name, value: node, reason };
  });
  return { parameters: inputs, body: [...lets, { kind: "return", value: results[0]! }] };
}
