/** Writes cuda/<stem>.cuh. */
import type { FileWriter } from "../feature.ts";
import { formatCuda } from "../format.ts";
import { render } from "../templates.ts";
import { guardPrefix } from "./support.ts";

export const cudaFile: FileWriter = async (spec, pieces, options) => {
  // The formatter's time grows faster than its input, so it gets one piece at a time.
  const sections: string[] = [];
  const support = new Set<string>();
  for (const piece of pieces) {
    sections.push((await formatCuda(piece.code)).trim());
    piece.support?.forEach((text) => support.add(text));
  }
  const header = render("cuda/file", {
    spec,
    namespace: options.cudaNamespace,
    guard: `${guardPrefix(options)}_${spec.identifier.toUpperCase()}_CUH`,
    support: (await formatCuda([...support].join("\n"))).trim(),
    sections,
  });
  return new Map([[`cuda/${spec.stem}.cuh`, header]]);
};
