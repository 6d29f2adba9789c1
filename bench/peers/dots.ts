/** The kernels of dots.cuh: for each format, ours and the two that are written by hand. */

const RECORDS = "tensors.first, number";
const SEPARATE = "tensors.first, tensors.second";

/** What the reader takes, and what the hand-written function takes besides the usual. */
const FORMATS: Record<string, { reader: string; more?: string; setup?: string }> = {
  gguf_q4_0: { reader: RECORDS },
  gguf_q8_0: { reader: RECORDS },
  gguf_q4_k: { reader: RECORDS },
  gguf_q6_k: { reader: RECORDS },
  mxfp4: { reader: `${SEPARATE}, number` },
  nvfp4: { reader: `${SEPARATE}, number, tensor_scale`, more: ", tensor_scale" },
  bnb_nf4: {
    reader: `${SEPARATE}, row, run, tensors.rows, 32 * tensors.runs`,
    more: ", levels",
    setup: "NF4_SETUP",
  },
};

export const DOT_FORMATS = Object.keys(FORMATS);

/** `<format>_dot`, `<format>_dot_by_hand` and `<format>_dot_factored`. */
export function dotKernels(): string {
  const kernels = Object.entries(FORMATS).flatMap(([name, { reader, more = "", setup }]) => {
    const byHand = `peers::${name}(tensors, row, ${setup ? "run" : "number"}, sum${more})`;
    return [
      `${name}_dot, SameSum, NO_SETUP, peers::add_all(sum, narrowcast::${name}_read_x32(${reader}))`,
      `${name}_dot_by_hand, SameSum, ${setup ?? "NO_SETUP"}, ${byHand}`,
      `${name}_dot_factored, FactoredSum, ${setup ?? "NO_SETUP"}, ${byHand}`,
    ];
  });
  return kernels.map((kernel) => `DOT_KERNEL(${kernel})\n`).join("");
}
