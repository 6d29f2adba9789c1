/**
 * Runs hardware paths without compiling them. The reference plays each instruction from its row of
 * the table, and full/cuda-table.test.ts holds those rows to the emulator's instructions.
 */
import { calleeOf, type Callee } from "../../generator/schedule/ptx/calls.ts";
import { F32 } from "../../generator/machines/ptx/formats.ts";
import { strideOf, type Instruction } from "../../generator/machines/ptx/table.ts";
import { apply, type Node } from "../../generator/ir/node.ts";
import { reachable, type Program } from "../../generator/ir/program.ts";
import { defaultCast } from "../../generator/model/conversion.ts";
import { codeBits, ones } from "../../generator/model/format.ts";
import { exactResult } from "../../generator/reference/arithmetic.ts";
import { decode, encode, referenceCast } from "../../generator/reference/index.ts";

function element(instruction: Instruction, register: bigint): bigint {
  const { from, to, rounding = "nearest-even", overflow, nan } = instruction;
  const code = BigInt.asUintN(strideOf(from), register);
  if (code >> BigInt(codeBits(from)) !== 0n) throw new Error("an operand's spare bits are set");
  const cast = { ...defaultCast(from, to), rounding, overflow };
  const spoiltPadding = ones(to.paddingBits ?? 0);
  if (nan === "canonical" || decode(from, code).kind !== "nan")
    return referenceCast(cast, code) | spoiltPadding;
  return nan === "kept"
    ? referenceCast({ ...cast, nan: "payload-quiet" }, code) | spoiltPadding
    : 0x55n;
}

export function execute(instruction: Instruction, [a, b, above = 0n]: bigint[]): bigint {
  const { from, to, operands } = instruction;
  if (operands === "one") {
    const code = element(instruction, a!);
    return codeBits(to) === 8 && to.signed ? BigInt.asUintN(16, BigInt.asIntN(8, code)) : code;
  }
  const [upper, lower] = operands === "packed" ? [a! >> BigInt(strideOf(from)), a!] : [a!, b!];
  const stride = BigInt(strideOf(to));
  const pair = (element(instruction, upper) << stride) | element(instruction, lower);
  return BigInt.asUintN(32, (above << (2n * stride)) | pair);
}

const floats = new Float32Array(2);
const words = new Uint32Array(floats.buffer);

function callResult(callee: Callee, args: bigint[]): bigint {
  if (callee === "low") return BigInt.asUintN(32, args[0]!);
  if (callee === "high") return args[0]! >> 32n;
  if (callee === "join") return (args[1]! << 32n) | args[0]!;
  if (callee === "addTowardZero") {
    const policy = { ...defaultCast(F32, F32), rounding: "toward-zero" };
    const [a, b] = args.map((bits) => decode(F32, bits));
    return encode(F32, exactResult("add", a, b, policy), policy);
  }
  if (callee !== "multiply") return execute(callee, args);
  if (decode(F32, args[0]!).kind === "nan") return 0x7fffffffn;
  words.set(args.map(Number));
  floats[0] = floats[0]! * floats[1]!;
  return BigInt(words[0]!);
}

export function simulator(program: Program): (inputs: Record<string, bigint>) => bigint[] {
  const nodes = reachable(program.results);
  return (inputs) => {
    const values = new Map<Node, bigint>();
    for (const node of nodes) {
      const args = node.args.map((arg) => values.get(arg)!);
      const callee = calleeOf(node);
      if (callee) values.set(node, callResult(callee, args));
      else if (node.op === "input") values.set(node, inputs[node.text!]!);
      else
        values.set(node, BigInt(node.op === "const" ? node.lo : apply(node.op, args.map(Number))));
    }
    return program.results.map((node) => values.get(node)!);
  };
}
