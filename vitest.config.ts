import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const GOLDEN = ["generated/test/**/*.test.ts"];
/** The families of checkpoints would add a half to the time of `npm test`. */
const FAMILIES = [
  "generated/test/blocks/gguf.test.ts",
  "generated/test/matrices/{awq,bitsandbytes,colours,compressed-tensors,gptq,mlx,onnx,rows,scaled-weights}.test.ts",
];

/** A user's golden tests download a software driver only if this asks them to. */
const env = { NARROWCAST_FETCH_DRIVER: process.env["NARROWCAST_FETCH_DRIVER"] ?? "1" };

function project(name: string, timeout: number, files: object) {
  // Worker threads cannot set the environment that points Dawn at a software driver.
  return {
    test: { name, pool: "forks", env, testTimeout: timeout, hookTimeout: timeout, ...files },
  };
}

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      // These files share their workers, and so load the generator and warm it up only once.
      project("quick", 300_000, {
        include: ["test/**/*.test.ts"],
        exclude: ["test/full/**"],
        isolate: false,
      }),
      project("quick-golden", 300_000, {
        include: GOLDEN,
        exclude: FAMILIES,
        setupFiles: ["test/support/golden-quick.ts"],
      }),
      project("full-families", 900_000, {
        include: FAMILIES,
        setupFiles: ["test/support/golden-quick.ts"],
      }),
      project("full", 900_000, { include: ["test/full/**/*.test.ts"] }),
      project("full-golden", 900_000, {
        include: GOLDEN,
        setupFiles: ["test/support/golden-full.ts"],
      }),
    ],
  },
});
