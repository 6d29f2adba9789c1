/** What the runners in templates/golden/support/types are told about a type. */
import type { MachineType } from "../../model/storage.ts";
import {
  conversionAs,
  conversionFrom,
  OPERATIONS,
  operationsOf,
  type NumberType,
} from "../../model/type.ts";
import { referenceCast, testInputs } from "../../reference/index.ts";
import { testCodes, testPairs } from "../../reference/operands.ts";
import { operandOf, referenceOperation, type Operand } from "../../reference/operations.ts";

const MACHINES: readonly MachineType[] = ["f32", "f64", "i32", "u32", "i64", "u64"];
/** About how many numbers of each machine type are converted. */
const MACHINE_INPUTS = 600;

export interface OperationCases {
  /** An operation of the model, `from_<machine>` or `as_<machine>`. */
  readonly operation: string;
  /** The name of its inputs, which other operations may share. */
  readonly source: string;
  readonly inputs: BigUint64Array;
  readonly results: BigUint64Array;
}

/** The stride falls on each of the three codes around a rounding boundary in turn. */
function thinned(inputs: BigUint64Array): BigUint64Array {
  const stride = 3 * Math.floor(inputs.length / MACHINE_INPUTS / 3) + 1;
  return inputs.filter((_, at) => at % stride === 0);
}

export function typeCases(type: NumberType, seed = 0): OperationCases[] {
  const { format } = type;
  const sources = { codes: testCodes(format, seed), pairs: testPairs(format, seed) };
  const decoded = new Map<bigint, Operand>();
  const operand = (code: bigint): Operand =>
    decoded.get(code) ?? decoded.set(code, operandOf(format, code)).get(code)!;
  const operandsIn = (inputs: BigUint64Array): [Operand, Operand][] =>
    Array.from(inputs, (input) => [operand(BigInt.asUintN(32, input)), operand(input >> 32n)]);
  const operands = { codes: operandsIn(sources.codes), pairs: operandsIn(sources.pairs) };

  const onCodes = operationsOf(format).map((operation): OperationCases => {
    const source = OPERATIONS[operation].operands === 1 ? "codes" : "pairs";
    const results = new BigUint64Array(sources[source].length);
    const operate = referenceOperation(type, operation);
    operands[source].forEach(([a, b], at) => (results[at] = BigInt(operate(a, b))));
    return { operation, source, inputs: sources[source], results };
  });
  const converters = MACHINES.flatMap((machine): OperationCases[] => {
    const [from, as] = [conversionFrom(type, machine), conversionAs(type, machine)];
    const numbers = thinned(testInputs(from, { seed }));
    return [
      {
        operation: `from_${machine}`,
        source: machine,
        inputs: numbers,
        results: numbers.map((code) => referenceCast(from, code)),
      },
      {
        operation: `as_${machine}`,
        source: "codes",
        inputs: sources.codes,
        results: sources.codes.map((code) => referenceCast(as, code)),
      },
    ];
  });
  return [...onCodes, ...converters];
}
