/** Sets readers and quantisers of the shipped specs against bench/peers/, in program/peers.cuh. */
import { readFileSync } from "node:fs";
import { DOT_FORMATS, dotKernels } from "../../../bench/peers/dots.ts";
import { LAYOUTS, seededTensor } from "../../../bench/peers/layouts.ts";
import { QUANTIZED } from "../../../bench/peers/quantizers.ts";
import { BFLOAT16 } from "../../../generator/model/format.ts";
import { sourceFile, type Files } from "../section.ts";
import { typicalInputs } from "./vectors.ts";

/** The values after which a tensor repeats. */
const PERIOD = 2 ** 16;
const PEERS = new URL("../../../bench/peers/", import.meta.url);

function includes(...paths: string[]): string[] {
  return ["peers.cuh", ...paths].map((path) => `#include "${path}"`);
}

function dot(name: string): string {
  const kernels = ["", "_by_hand", "_factored"].map((suffix) => `${name}_dot${suffix}`);
  return `const bool ${name}_added = add_dot<peers::Tensors>("${name}", ${PERIOD}, ${kernels.join(", ")});`;
}

function quantizer(name: string): string {
  const scale = name === "nvfp4" ? "peer_tensor_scale, " : "";
  return `const bool ${name}_added = add_quantizer("${name}", ${name}_bare, [](const unsigned short* src, u8* scales, u8* elements) {
  return narrowcast::${name}_quantize_launch<narrowcast::value_format::bf16>(src, scales, elements, timed_count, ${scale}nullptr);
});`;
}

export function peerFiles(): Files {
  const stems = new Set(DOT_FORMATS.map((name) => `cuda/${LAYOUTS[name]!.spec}.cuh`));
  return new Map<string, string | Uint8Array>([
    ...["dots.cuh", "quantizers.cuh"].map(
      (name) => [`src/${name}`, readFileSync(new URL(name, PEERS))] as const,
    ),
    ...DOT_FORMATS.flatMap((name) =>
      [0, -1].map(
        (at, index) =>
          [
            `data/${name}.${index}.tensor`,
            seededTensor(LAYOUTS[name]!.tensors.at(at)!, PERIOD),
          ] as const,
      ),
    ),
    ["data/peers.typical", typicalInputs(BFLOAT16)],
    [
      "src/peer-dots.cu",
      sourceFile([...includes(...stems, "dots.cuh"), dotKernels()], DOT_FORMATS.map(dot)),
    ],
    [
      "src/peer-quantizers.cu",
      sourceFile(includes("cuda/blocks.cuh", "quantizers.cuh"), QUANTIZED.map(quantizer)),
    ],
  ]);
}
