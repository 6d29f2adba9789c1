import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// Worker threads cannot set the environment that points Dawn at a software driver.
const pool = "forks";

export default defineConfig({
  test: {
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: availableParallelism(),
    projects: [
      {
        test: {
          name: "quick",
          pool,
          include: ["test/**/*.test.ts", "generated/test/**/*.test.ts"],
          exclude: ["test/full/**"],
          testTimeout: 120_000,
          hookTimeout: 300_000,
        },
      },
      {
        test: {
          name: "full",
          pool,
          include: ["test/full/**/*.test.ts"],
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
