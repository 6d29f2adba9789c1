/** The loop of a host array function that is left to the compiler to vectorise. */
import { scalarProgram } from "../../algorithms/convert.ts";
import { laneBitsOf } from "../../algorithms/simd/kernel.ts";
import type { Node } from "../../ir/node.ts";
import { reachable } from "../../ir/program.ts";
import { refer } from "../../link/reference.ts";
import { byteLength, elementsFilling } from "../../model/storage.ts";
import { CUDA, printCuda } from "../../print/cuda.ts";
import { call, printBody, type Body, type Language } from "../../print/syntax.ts";
import { packing, unpacking } from "../packing.ts";
import { offset, times, type Plan, type Side } from "../plan.ts";
import { C_TYPES } from "./types.ts";

const RUN_LENGTH = 64;

const FUNCTIONS: Partial<Record<Node["op"], string>> = {
  fadd: refer("add_exactly"),
  select: refer("choose"),
};

const WITH_EXACT_FLOATS: Language = {
  ...CUDA,
  operation(node, args) {
    const callee = FUNCTIONS[node.op];
    return callee ? call(callee, args) : CUDA.operation(node, args);
  },
};

function codeType(side: Side): string {
  return C_TYPES[side.isWide ? "u64" : (`u${laneBitsOf(side)}` as const)];
}

/** A loop over the fewest codes that fill whole bytes. */
function byteLoop(side: Side, values: (size: number) => string[]): object | false {
  const size = elementsFilling(side, 8);
  const bytes = byteLength(side, size);
  return (
    side.isPacked && {
      size,
      bytes,
      isOneByte: bytes === 1,
      count: RUN_LENGTH / size,
      values: values(size),
    }
  );
}

/** A program that needs no leading-zero count, which no compiler vectorises, if there is one. */
function bodyWithoutCount({ conversion, from, to }: Plan): Body | undefined {
  if (from.isWide || to.isWide) return undefined;
  const program = scalarProgram(conversion, "exact-float");
  const nodes = reachable(program.results);
  const isBetter = nodes.some(({ op }) => op === "fadd") && nodes.every(({ op }) => op !== "clz");
  return isBetter && program.inputs.length === 1
    ? printBody(program, WITH_EXACT_FLOATS)
    : undefined;
}

/** `convert` gives the call that converts a code, which lies at an index of the array. */
export function portableLoop(plan: Plan, convert: (code: string, index: string) => string): object {
  const { from, to } = plan;
  // One side at least is a local array, and the narrower one is the cheaper to copy.
  const copiesCodes = from.isPacked || from.storedBits < to.storedBits;
  const code = copiesCodes ? "codes[lane]" : `${refer("load")}<${codeType(from)}>(src, i + lane)`;
  const body = bodyWithoutCount(plan);
  const result = (size: number, at: number): string =>
    `unsigned{results[${offset(`${size} * group`, at)}]}`;
  return {
    length: RUN_LENGTH,
    srcStep: byteLength(from, RUN_LENGTH),
    dstStep: byteLength(to, RUN_LENGTH),
    codeType: codeType(from),
    resultType: codeType(to),
    copiesCodes,
    copiesResults: to.isPacked || !copiesCodes,
    narrows: laneBitsOf(to) < 32,
    unpack: byteLoop(from, (size) =>
      unpacking(printCuda, from, size, 8, (at) => `unsigned{bytes[${at}]}`),
    ),
    code,
    statements: body?.statements,
    result: body?.results[0] ?? convert(code, "i + lane"),
    pack: byteLoop(to, (size) =>
      packing(
        printCuda,
        to,
        times(size, (at) => result(size, at)),
        8,
      ),
    ),
  };
}
