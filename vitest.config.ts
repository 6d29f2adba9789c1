import { defineConfig } from "vitest/config";

// Worker threads would not see the library path that points Dawn at a software driver.
const pool = "forks";

export default defineConfig({
  test: {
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
