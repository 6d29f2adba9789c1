/** Quantises one record from values in registers to words in registers: a reader's opposite. */
import { convertBy, type LateCallee, type Method } from "../algorithms/callees.ts";
import { Kernel } from "../ir/kernel/builder.ts";
import { isBuffer, type KernelFunction } from "../ir/kernel/function.ts";
import type { Linear } from "../ir/linear.ts";
import { flag, Natural, type Flag } from "../ir/natural.ts";
import { WORD_BITS, type Buffer } from "../ir/node.ts";
import { writeBits } from "../kernels/bits.ts";
import { encodeGroup, type Member } from "../kernels/encode.ts";
import type { Evaluator } from "../kernels/evaluate.ts";
import { BlockKernel, type Dialect } from "../kernels/frame.ts";
import { varianceWithin } from "../kernels/runs.ts";
import { geometryOf, scalesByPowers } from "../model/block.ts";
import { defaultCast, isStochastic, type Cast } from "../model/conversion.ts";
import {
  BINARY32,
  codeBits,
  magnitudeBits,
  sameEncoding,
  type FloatFormat,
} from "../model/format.ts";
import {
  recordBytes,
  shorthandOf,
  type RecordFormula,
  type Store,
} from "../model/formula/formula.ts";
import type { Packer } from "./readers/levels.ts";
import { execute, HALF_BITS, onPairs } from "./registers/operations.ts";

/** A longer record would not fit a thread's registers anyway. */
const LONGEST_UNROLLED = 256;

/** The words that a writer gives: a formula's record, or a shorthand's elements, its scale and a flag. */
export function wordsOfRecord(formula: RecordFormula): { codes: number; all: number } {
  const block = shorthandOf(formula);
  const codes = Math.ceil(
    (block ? geometryOf(block).elementBytes : recordBytes(formula.tensors[0]!)) / 4,
  );
  return { codes, all: block ? codes + 2 : codes };
}

/** What a device has for ordinary blocks. Each gives the key of a routine. */
export interface Shortcuts {
  readonly pack: Packer;
  /** It takes a word for the result, and the values. */
  amax(count: number): string;
}

/** The conversion that makes a code, if a packed one could do a whole record's. */
function packedCast({ extent }: RecordFormula, { place }: Store, code: Natural): Cast | undefined {
  const callee = code.word.callee as LateCallee | undefined;
  const cast = callee && "cast" in callee ? callee.cast : undefined;
  const fillsWords = (extent * place.width) % WORD_BITS === 0 && place.width <= HALF_BITS;
  return cast && fillsWords && sameEncoding(cast.from, BINARY32) && !isStochastic(cast)
    ? cast
    : undefined;
}

/**
 * Takes the values, then any tensor scale and random stream. With `shortcuts` it serves a shorthand's
 * ordinary blocks alone, and sets its last word for any other.
 */
export function recordWriter(
  formula: RecordFormula,
  dialect: Dialect,
  shortcuts?: Shortcuts,
): KernelFunction {
  const rare = new Map<object, Flag>();
  const method: Method = shortcuts
    ? { ...dialect.method, defers: (isRare) => void rare.set(isRare.node, isRare) }
    : dialect.method;
  const kernel = new BlockKernel(formula, "quantize", { ...dialect, method });
  const block = shorthandOf(formula);
  const { codes, all } = wordsOfRecord(formula);
  const words = kernel.array("words", all);
  const { values: size } = formula.quantizer!.group as { values: number };
  const loop = formula.extent <= LONGEST_UNROLLED ? { isUnrolled: true } : {};

  const addressOf = (store: Store, at: Evaluator): Linear => {
    if (block && store === formula.quantizer!.stores[0]) return kernel.number(WORD_BITS * codes);
    return at.address(store.place).minus(block ? 8 * geometryOf(block).elementStart : 0);
  };
  const write = (store: Store, at: Evaluator): void =>
    writeBits(kernel, words, addressOf(store, at), store.place.width, at.word(store.code));

  const encode = (group: Linear): void => {
    const member = (position: Linear): Member => {
      const inner = group.times(size).plus(position);
      const place = { outer: kernel.number(0), inner };
      return { place, position, distance: inner, bits: () => kernel.load(kernel.values, inner) };
    };
    const amax = (): Natural => {
      const found = kernel.array("found", 1);
      kernel.run(shortcuts!.amax(size), [], found, kernel.values);
      return kernel.load(found, 0).atMost(2n ** BigInt(magnitudeBits(BINARY32)) - 1n);
    };
    const storeEach = (stores: readonly Store[], at: (member: Member) => Evaluator): void => {
      const [store] = stores as [Store];
      const cast =
        shortcuts && packedCast(formula, store, at(member(kernel.unknown(size))).word(store.code));
      if (!cast) {
        const each = (position: Linear): void =>
          stores.forEach((own) => write(own, at(member(position))));
        return kernel.loop("at", size, each, loop);
      }
      const operandAt = (position: Linear): Natural =>
        new Natural(kernel.graph, at(member(position)).word(store.code).word.args);
      // A power of two scales a pair of bf16 exactly, in one instruction.
      const { op, args } = operandAt(kernel.number(0)).word;
      const products = op === "fmul" && scalesByPowers(block!) && kernel.array("products", size);
      if (products)
        kernel.run(
          "times_power",
          [],
          products,
          kernel.values,
          new Natural(kernel.graph, [args[1]!]),
        );
      const scaled = kernel.array("inStoredOrder", size);
      const place = (position: Linear): void => {
        const slot = addressOf(store, at(member(position))).over(store.place.width);
        kernel.store(
          scaled,
          slot,
          products ? kernel.load(products, position) : operandAt(position),
        );
      };
      kernel.loop("at", size, place, loop);
      const to = store.place.width === codeBits(cast.to) ? "dense" : "padded";
      kernel.run(shortcuts.pack(cast, { from: "padded", to }, size), [], words, scaled);
    };
    const varies = varianceWithin(formula, size);
    const share = { size, count: size, loop, threads: 1, varies, member, write, storeEach };
    encodeGroup(kernel, { ...share, ...(shortcuts && { amax }) });
  };
  kernel.loop("group", formula.extent / size, encode, loop);
  if (shortcuts) {
    const isRare = [...rare.values()].reduce((a, b) => a.or(b), flag(kernel.graph, false));
    kernel.store(words, all - 1, isRare.named("isRare").asBit());
  }
  kernel.return(words);
  const { parameters, body } = kernel.finish();
  const tensors = new Set<Buffer>(kernel.tensors.values());
  return { parameters: parameters.filter((each) => !isBuffer(each) || !tensors.has(each)), body };
}

/** From words that hold `count` values to the f32 bits of their largest magnitude, or of a NaN. */
export function registerAmax(format: FloatFormat, count: number, dialect: Dialect): KernelFunction {
  const kernel = new Kernel(dialect.isReserved);
  const isPaired = codeBits(format) === HALF_BITS;
  const words = kernel.buffer("words", { unit: 32 });
  const larger = (a: Natural, b: Natural): Natural =>
    isPaired ? onPairs("larger", format, a, b) : execute("largerF32", a, b);
  const largest = kernel.variable("largest", kernel.load(words, 0));
  const next = (at: Linear): void => largest.set(larger(largest.get(), kernel.load(words, at)));
  kernel.loop("at", isPaired ? Math.ceil(count / 2) : count, next, { from: 1, isUnrolled: true });
  const found = largest.get();
  const code = (isPaired ? larger(found, found.shr(HALF_BITS)) : found).low(magnitudeBits(format));
  kernel.return(isPaired ? convertBy(dialect.method, lengthening(format), code, code) : code);
  return kernel.finish();
}

/** To f32, for values whose NaN's bits do not matter: bf16 is then only shifted. */
export function lengthening(half: FloatFormat): Cast {
  const isShift = half.exponentBits === BINARY32.exponentBits;
  return { ...defaultCast(half, BINARY32), nan: isShift ? "payload" : "canonical" };
}
