/** Judges a backend's results for one type. */
import { arrayLayout, readCode, writeCodes } from "../layout.ts";
import { noise, randomWords } from "../random.ts";
import { elementCount, operandCount, wordsOf } from "./subject.ts";
import type {
  Access,
  Call,
  NumberType,
  Operation,
  TypeSession,
  TypeSubject,
  Writes,
} from "./subject.ts";

export function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}

export function codeMask({ side }: NumberType): number {
  return 2 ** side.bits - 2 ** (side.padding ?? 0);
}

/** Every bit that an operation must ignore is noise: padding, and those above a code. */
function noisyCall(type: NumberType, { name, inputs, addends }: Operation): Call {
  const ignored = name.startsWith("from_") ? 0 : ~codeMask(type);
  const noisy = (word: number, at: number): number => word | (Math.imul(at, 0x9e3779b9) & ignored);
  return {
    name,
    inputs: wordsOf(inputs).map(noisy),
    addends: addends
      ? Uint32Array.from(addends, Number).map(noisy)
      : new Uint32Array(inputs.length),
  };
}

export async function checkOperations(
  session: Omit<TypeSession, "check">,
  type: TypeSubject,
): Promise<void> {
  const operations = type.operations().filter(({ name }) => session.has(name));
  const calls = operations.map((each) => noisyCall(type, each));
  const outputs = await session.apply(type, calls);
  for (const [index, { name, inputs, addends, results }] of operations.entries()) {
    const [expected, actual] = [wordsOf(results), outputs[index]!];
    let word = 0;
    while (word < expected.length && actual[word] === expected[word]) word++;
    if (word === expected.length) continue;

    const at = word >> 1;
    const operands =
      operandCount(name) > 1
        ? [BigInt.asUintN(32, inputs[at]!), inputs[at]! >> 32n]
        : [inputs[at]!];
    if (addends) operands.push(addends[at]!);
    const given = (BigInt(actual[2 * at + 1]!) << 32n) | BigInt(actual[2 * at]!);
    const call = `${type.name}_${name}(${operands.map(hex).join(", ")})`;
    throw new Error(`${call} gave ${hex(given)}, expected ${hex(results[at]!)}`);
  }
}

/** Noise for an array of whole 64-bit words, and new codes for about half of its elements. */
export function drawArray(type: NumberType, seed: number): { bytes: Uint8Array; writes: Writes } {
  const words = 1 + (randomWords(seed, 0, 1)[0]! % (3 * type.side.stride));
  const bytes = noise(8 * words + seed).slice(-8 * words);
  const random = randomWords(seed, 1, 2 * elementCount(type, bytes));
  const last = random.length / 2 - 1;
  const indices = Array.from({ length: last + 1 }, (_, index) => index)
    .filter((index) => index === last || random[2 * index]! % 2 === 0)
    .sort((a, b) => random[2 * a]! - random[2 * b]!);
  const codes = indices.map((index) => (random[2 * index + 1]! & codeMask(type)) >>> 0);
  return { bytes, writes: { indices, codes } };
}

export function codesIn(type: NumberType, bytes: Uint8Array): number[] {
  const [layout, mask] = [arrayLayout(type.side), BigInt(codeMask(type))];
  const length = elementCount(type, bytes);
  return Array.from({ length }, (_, index) => Number(readCode(bytes, layout, index) & mask));
}

export function afterWrites(type: NumberType, bytes: Uint8Array, writes: Writes): Uint8Array {
  const result = bytes.slice();
  for (const [at, index] of writes.indices.entries()) {
    const code = BigUint64Array.of(BigInt(writes.codes[at]!));
    writeCodes(result, arrayLayout(type.side, index), code, 0, type.side.stride);
  }
  return result;
}

export function expectSame(
  label: string,
  item: string,
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
): void {
  for (let at = 0; at < Math.max(actual.length, expected.length); at++) {
    if (actual[at] === expected[at]) continue;
    const [given, wanted] = [actual[at], expected[at]].map((x) =>
      x === undefined ? "absent" : hex(x),
    );
    throw new Error(
      `${label}: ${item} ${at} of ${expected.length} is ${given}, expected ${wanted}`,
    );
  }
}

/** Each element reads as its bits say, and a write changes no bit outside its element. */
export async function checkAccess(access: Access, type: NumberType, seed: number): Promise<void> {
  const { bytes, writes } = drawArray(type, seed);
  const label = `${type.name} through ${access.title}`;
  const codes = (await access.read?.(type, bytes))?.map((code) => code & codeMask(type));
  if (codes) expectSame(label, "element", codes, codesIn(type, bytes));
  const written = await access.write(type, bytes, writes);
  expectSame(label, "byte", written, afterWrites(type, bytes, writes));
}

export function withCheck(session: Omit<TypeSession, "check">): TypeSession {
  return {
    ...session,
    async check(type) {
      await checkOperations(session, type);
      for (const [seed, access] of session.accesses.entries())
        await checkAccess(access, type, seed);
      session.checkMore?.(type);
    },
  };
}
