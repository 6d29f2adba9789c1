/** Reads from straight-line SASS which inputs go where, whatever the registers and the schedule. */

const CONVERSION = /^(F2F|F2FP|I2F|I2FP|F2I|HADD2\.F32)(\.|$)/;

function parse(line) {
  const [opcode, ...operands] = line
    .replace(/^@!?U?P\d+ /, "")
    .replaceAll(".reuse", "")
    .split(/,? +/);
  return { opcode, operands };
}

/** Sorted, since the schedule may differ. */
export function conversionOpcodes(sass) {
  return sass
    .map((line) => parse(line).opcode)
    .filter((opcode) => CONVERSION.test(opcode))
    .sort();
}

function wordsMoved({ opcode }) {
  return Number(/\.(64|128)\b/.exec(opcode)?.[1] ?? 32) / 32;
}

/**
 * For each word stored, the conversions that it comes from, with their operands in order. Other
 * instructions appear only as the set of what flows through them.
 */
export function dataflow(sass) {
  const sources = new Map();
  const stored = [];
  const flowOf = (operand) => sources.get(/\bR\d+/.exec(operand)?.[0]) ?? [];
  const registers = (first, count) =>
    Array.from({ length: count }, (_, at) => `R${Number(first.slice(1)) + at}`);
  const firstWord = (address) => Number(/\+(0x\w+)\]/.exec(address)?.[1] ?? 0) / 4;

  for (const instruction of sass.map(parse)) {
    const { opcode, operands } = instruction;
    const [target, ...inputs] = operands;
    if (opcode.startsWith("LDG")) {
      registers(target, wordsMoved(instruction)).forEach((register, at) =>
        sources.set(register, [`in${firstWord(inputs[0]) + at}`]),
      );
    } else if (opcode.startsWith("STG")) {
      registers(inputs[0], wordsMoved(instruction)).forEach(
        (register, at) => (stored[firstWord(target) + at] = flowOf(register).join(" & ")),
      );
    } else if (CONVERSION.test(opcode)) {
      const named = inputs.map((operand) => operand.replace(/\bR\d+/, flowOf(operand).join(" & ")));
      sources.set(target, [`${opcode}(${named.join(", ")})`]);
    } else if (/^R\d+$/.test(target)) {
      sources.set(target, [...new Set(inputs.flatMap(flowOf))].sort());
    }
  }
  return stored;
}
