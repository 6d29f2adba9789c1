#!/usr/bin/env node
import module from "node:module";
import { runCommandLine } from "./program.ts";

// Node 22 and later can keep the emitters' large dependencies compiled between runs.
(module as { enableCompileCache?: () => void }).enableCompileCache?.();

// A reader such as `head` may stop listening early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

// A file over the size limit should fail its write. The lock's library would end the run instead.
process.on("SIGXFSZ", () => {});

process.exitCode = await runCommandLine(process.argv.slice(2), process);
