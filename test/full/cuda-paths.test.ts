import { test } from "vitest";
import { Dice } from "../support/draw.ts";
import { checkPaths, drawNearHardware } from "../cuda/paths.ts";

const seed = Number(process.env["NARROWCAST_SEED"] ?? 6);

test(`hardware paths of random conversions give the reference's bits (seed ${seed})`, () => {
  const dice = new Dice(seed);
  for (let drawn = 0; drawn < 800; drawn++) checkPaths(drawNearHardware(dice, "drawn"), 200);
});
