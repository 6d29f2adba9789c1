import { describe } from "vitest";
import { drawBlocks } from "../blocks/draw.ts";
import { testBlocksEverywhere } from "../blocks/scratch.ts";
import { OWN_MACHINES } from "../support/machines.ts";

const seed = Number(process.env.NARROWCAST_SEED ?? 1);

describe(`random block formats, seed ${seed}`, () => {
  testBlocksEverywhere(drawBlocks(seed, 12).text, undefined, OWN_MACHINES);
});
