/** The exact oracle: slow, plain BigInt arithmetic that shares nothing with what it judges. */
export { referenceCast, stochasticThreshold } from "./cast.ts";
export { encode } from "./encode.ts";
export { testInputs, type InputOptions } from "./inputs.ts";
export { packCodes, unpackCodes } from "./packing.ts";
export { randomWord } from "./random.ts";
export { decode, finite, infinite, nan } from "./value.ts";
export type { ExactValue, Finite, Infinite, Nan } from "./value.ts";
