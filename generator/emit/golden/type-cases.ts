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
import { testCodes, testPairs, testTriples } from "../../reference/operands.ts";
import { operandOf, referenceOperation, type Operand } from "../../reference/operations.ts";

const MACHINES: readonly MachineType[] = ["f32", "f64", "i32", "u32", "i64", "u64"];
/** About how many numbers of each machine type are converted. */
const MACHINE_INPUTS = 600;
const SOURCES = { 1: "codes", 2: "pairs", 3: "triples" } as const;

export interface OperationCases {
  /** An operation of the model, `from_<machine>` or `as_<machine>`. */
  readonly operation: string;
  /** The name of its inputs, which other operations may share. */
  readonly source: string;
  readonly inputs: BigUint64Array;
  /** The third operands, if it takes any. */
  readonly addends?: BigUint64Array;
  readonly results: BigUint64Array;
}

/** The stride falls on each of the three codes around a rounding boundary in turn. */
function thinned(inputs: BigUint64Array): BigUint64Array {
  const stride = 3 * Math.floor(inputs.length / MACHINE_INPUTS / 3) + 1;
  return inputs.filter((_, at) => at % stride === 0);
}

export function typeCases(type: NumberType, seed = 0): OperationCases[] {
  const { format } = type;
  const triples = testTriples(format, seed);
  const addends = BigUint64Array.from(triples, ([, , c]) => c);
  const sources = {
    codes: testCodes(format, seed),
    pairs: testPairs(format, seed),
    triples: BigUint64Array.from(triples, ([a, b]) => (b << 32n) | a),
  };
  const decoded = new Map<bigint, Operand>();
  const operand = (code: bigint): Operand =>
    decoded.get(code) ?? decoded.set(code, operandOf(format, code)).get(code)!;
  const operandsIn = (inputs: BigUint64Array): [Operand, Operand][] =>
    Array.from(inputs, (input) => [operand(BigInt.asUintN(32, input)), operand(input >> 32n)]);
  const operands = {
    codes: operandsIn(sources.codes),
    pairs: operandsIn(sources.pairs),
    triples: triples.map(([a, b, c]) => [operand(a), operand(b), operand(c)] as const),
  };

  const onCodes = operationsOf(format).map((operation): OperationCases => {
    const source = SOURCES[OPERATIONS[operation].operands];
    const results = new BigUint64Array(sources[source].length);
    const operate = referenceOperation(type, operation);
    operands[source].forEach(([a, b, c], at) => (results[at] = BigInt(operate(a, b, c))));
    const cases = { operation, source, inputs: sources[source], results };
    return source === "triples" ? { ...cases, addends } : cases;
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
