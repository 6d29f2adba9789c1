/** How a family of scale rules turns f32 values into a block. */
import type { Natural } from "../../ir/natural.ts";

export interface Scaling {
  /** The scale's code. */
  readonly scale: Natural;
  /** What `encode` needs to know about the scale; its meaning is up to the quantizer. */
  readonly multiplier: Natural;
}

export interface Quantizer {
  /** `extreme` is the block's first value of the largest magnitude, NaN counting as largest. */
  choose(extreme: Natural, tensorScale: Natural): Scaling;
  encode(bits: Natural, multiplier: Natural, random: Natural): Natural;
}
