/** Makes a C++ program of cases, and the file of the inputs and results that it checks. */
import { fileURLToPath } from "node:url";
import { codeBits } from "../../../generator/model/format.ts";
import { TYPES } from "./subjects.ts";

const SUPPORT = fileURLToPath(new URL("program.hpp", import.meta.url));

// cuda_fp4.h has unused parameters of its own.
export const NVIDIA_HEADERS = `#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
${["bf16", "fp16", "fp4", "fp6", "fp8"].map((stem) => `#include <cuda_${stem}.h>`).join("\n")}
#pragma GCC diagnostic pop`;

/** For the emulator, which cannot meet NVIDIA's headers. `cast` asks no more of their types than a size. */
export const STAND_INS = Object.entries(TYPES)
  .filter(([, { origin }]) => origin === "vendor")
  .map(
    ([name, { format }]) =>
      `struct ${name} { unsigned ${codeBits(format) > 8 ? "short" : "char"} code; };`,
  )
  .join("\n");

export const OUR_HEADER = '#include "scratch.cuh"';

/** A case has a `body`, of a function of `i`, `j` and `k`, and `checks`, each of inputs and a result. */
export function sourceOf(cases, includes) {
  const numbered = cases.map((each, at) => ({ ...each, at }));
  const parameters = "[[maybe_unused]] u64 i, [[maybe_unused]] u64 j, [[maybe_unused]] u64 k";
  const labels = (isForHost, label) =>
    numbered
      .filter((each) => Boolean(each.isForHost) === isForHost)
      .map(({ at }) => `    case ${at}: ${label(`case_${at}`)}`)
      .join("\n");
  return `#include <cmath>
${includes.join("\n")}
#include "${SUPPORT}"
${numbered.map(({ body, isForHost, at }) => `${isForHost ? "" : "ANYWHERE "}u64 case_${at}(${parameters}) { ${body} }`).join("\n")}
HELPER u64 apply_anywhere(u64 which, ${parameters}) {
  switch (which) {
${labels(false, (name) => `return ${name}(i, j, k);`)}
    default: return 0;
  }
}
bool apply_on_host(Check& check) {
  switch (check.which) {
${labels(true, (name) => `return check.got = ${name}(check.i, check.j, check.k), true;`)}
    default: return false;
  }
}
`;
}

export function checksOf(cases) {
  const words = cases.flatMap(({ checks }, which) =>
    checks.flatMap(([[i, j = 0n, k = 0n], expected]) => [BigInt(which), i, j, k, expected, 0n]),
  );
  return { count: words.length / 6, bytes: new Uint8Array(BigUint64Array.from(words).buffer) };
}

/** Each line of a program's output, with the case that it speaks of. */
export function explained(cases, output) {
  return output
    .trim()
    .split("\n")
    .map((line) => line.replace(/^\d+(?= of)/, (which) => cases[which].body.replace(/\s+/g, " ")));
}
