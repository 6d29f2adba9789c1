/** Adds to data/cpp-names.txt what the installed g++, clang++ and CUDA headers take for themselves. */
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { CPP_NAMES_PATH, cppNames } from "../../generator/model/cpp-names.ts";
import { identifierFault } from "../../generator/spec/names.ts";
import { nvidiaIncludes } from "../cuda/toolkit.ts";

const HOST = "#include <string.h>\n#include <limits>\n#include <immintrin.h>\n";

/** nvcc puts cuda_runtime.h before every file. Given its macros, g++ reads that as nvcc does. */
const AS_NVCC = [...nvidiaIncludes(), "-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13"];

const SETTINGS: readonly [compiler: string, flags: string[], includes: string][] = [
  ["g++", [], HOST],
  ["clang++", ["-ferror-limit=0"], HOST],
  ["g++", AS_NVCC, "#include <cuda_runtime.h>\n"],
];

function usable(words: readonly string[] | null): string[] {
  return [...new Set(words)].filter((word) => !identifierFault(word));
}

const [macros, globals] = [new Set(cppNames().macros), new Set(cppNames().globals)];
for (const [compiler, flags, includes] of SETTINGS) {
  const compile = (input: string, ...more: string[]): { stdout: string; stderr: string } =>
    spawnSync(compiler, ["-std=gnu++17", ...flags, ...more, "-x", "c++", "-"], {
      input,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
  for (const name of usable(compile(includes, "-E", "-dM").stdout.match(/(?<=^#define )\w+/gm)))
    macros.add(name);

  // Each word of the headers is tried as a namespace, on a line that bears its name.
  const words = usable(compile(includes, "-E", "-P").stdout.match(/\w+/g)).filter(
    (word) => !macros.has(word),
  );
  const probes = words.map((word) => `#line 1 "probe-${word}"\nnamespace ${word} {};\n`);
  const { stderr } = compile(includes + probes.join(""), "-fsyntax-only");
  for (const [, name] of stderr.matchAll(
    /^probe-(\w+):.*error: .*(?:different kind|conflicts with)/gm,
  ))
    globals.add(name!);
}

const [heading] = readFileSync(CPP_NAMES_PATH, "utf8").split("\n\n");
const paragraph = (names: Set<string>): string =>
  [...names]
    .sort()
    .join(" ")
    .replace(/(.{1,100})(?: |$)/g, "$1\n");
writeFileSync(CPP_NAMES_PATH, `${heading}\n\n${paragraph(macros)}\n${paragraph(globals)}`);
