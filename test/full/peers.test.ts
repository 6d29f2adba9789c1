// A count means nothing unless the hand-written kernel does the reader's work.
import { join } from "node:path";
import { expect, test } from "vitest";
import { DOT_FORMATS, dotKernels } from "../../bench/peers/dots.ts";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { read, ROOT } from "../cli/support.ts";
import { ampere, blackwell } from "../cuda/emulator/machine.ts";

/** Prints how many of 64 threads got the same sum from both kernels. */
const MAIN = `
#include <cmath>
#include <cstdio>
#include <random>
template <typename Kernel>
void compare(const char* name, Kernel ours, Kernel by_hand) {
  // With bit 6 clear every scale is finite, and NVFP4's have no sign.
  alignas(16) static unsigned char first[8192], second[8192];
  std::mt19937 engine(1);
  for (unsigned char& byte : first) byte = engine() & 0xbf;
  for (unsigned char& byte : second) byte = engine() & 0xbf;
  if (std::strcmp(name, "nvfp4") == 0) for (unsigned char& byte : first) byte &= 0x3f;
  alignas(16) float x[2048];
  for (int at = 0; at < 2048; ++at) x[at] = std::sin(at);
  peers::Tensors tensors = {first, second, 2, 64};
  float tensor_scale = 0.25f, sums[2][64];
  for (int side = 0; side < 2; ++side) {
    void *xs = x, *ys = sums[side], *arguments[] = {&tensors, &tensor_scale, &xs, &ys};
    cudaLaunchKernel(side ? by_hand : ours, dim3(2), dim3(32), arguments, 0, cudaStreamPerThread);
  }
  int same = 0;
  for (int at = 0; at < 64; ++at) same += sums[0][at] == sums[1][at] && sums[0][at] != 0;
  std::printf("%s %d\\n", name, same);
}
int main() { ${DOT_FORMATS.map((name) => `compare("${name}", ${name}_dot, ${name}_dot_by_hand);`).join(" ")} }`;

for (const machine of [ampere, blackwell]) {
  describeBackend(machine, machine.title, () => {
    test("the hand-written dot products give the readers' sums", async () => {
      const blocks = DOT_FORMATS.map((name) => ({ extends: name, only: "reader" }));
      const spec = { path: "dots.json", text: JSON.stringify({ blocks }) };
      const files = await generate([spec], { targets: ["cuda"], tests: false });
      const peers = read(join(ROOT, "bench/peers/dots.cuh")).replace("#pragma once", "");
      const source = ["#include <cmath>", files.get("cuda/dots.cuh"), peers, dotKernels(), MAIN];
      const output = await run(await machine.build(".", source.join("\n")), []);
      expect(String(output)).toBe(DOT_FORMATS.map((name) => `${name} 64\n`).join(""));
    });
  });
}
