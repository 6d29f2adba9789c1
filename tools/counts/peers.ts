/** Counts of our device code beside its peers' in bench/peers/, and the targets that they must meet. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  conversionKernels,
  PACKED_CONVERSIONS,
  PACKED_NAMES,
} from "../../bench/peers/conversions.ts";
import { DOT_FORMATS, dotKernels } from "../../bench/peers/dots.ts";
import { QUANTIZED } from "../../bench/peers/quantizers.ts";
import { generate } from "../../generator/index.ts";
import { ownRoot } from "../../generator/package/root.ts";
import { cacheFolder } from "../../templates/golden/support/programs.ts";
import { sassOf, usualPathsOf } from "../cuda/toolkit.ts";
import type { Column, Count } from "./table.ts";

const CUTLASS_FLAGS = ["-I", join(cacheFolder(), "cutlass/include"), "--expt-relaxed-constexpr"];

const peerPath = (name: string): string => join(ownRoot(), "bench/peers", name);

async function countsIn(
  path: string,
  parts: readonly string[],
  architectures: readonly string[],
  list: (path: string, architecture: string) => Promise<Map<string, string[]>>,
  subjectOf: (symbol: string) => string | undefined = (symbol) => symbol,
): Promise<Count[]> {
  const source = parts.map((part) => (part.endsWith(".cuh") ? `#include "${part}"` : part));
  writeFileSync(path, source.join("\n"));
  const counts = architectures.map(async (architecture) =>
    [...(await list(path, architecture))].flatMap(([symbol, sass]): Count[] => {
      const subject = subjectOf(symbol);
      return subject ? [[subject, `sm_${architecture}` as Column, sass.length]] : [];
    }),
  );
  return (await Promise.all(counts)).flat();
}

/** Of a launcher's kernels, the one for aligned tiles. Like its peer, it takes 32 values a thread. */
function quantizerOf(symbol: string): string | undefined {
  const tiles = QUANTIZED.find((name) =>
    new RegExp(`\\d${name}_quantize_tilesI.*Lb1E`).test(symbol),
  );
  if (tiles) return `${tiles}_from_bf16`;
  return symbol.endsWith("_bare") ? symbol.replace(/_bare$/, "_from_bf16_bare") : undefined;
}

export async function peerInstructions(generated: string, scratch: string): Promise<Count[]> {
  const spec = { path: "packed.json", text: JSON.stringify({ conversions: PACKED_CONVERSIONS }) };
  const files = await generate([spec], { targets: ["cuda"], tests: false });
  writeFileSync(join(scratch, "packed.cuh"), files.get("cuda/packed.cuh")!);
  const header = (stem: string): string => join(generated, "cuda", `${stem}.cuh`);
  const launches = QUANTIZED.map(
    (name) =>
      `narrowcast::${name}_quantize_launch<narrowcast::value_format::bf16>(src, dst, dst, 1, ${name === "nvfp4" ? "1.0f, " : ""}nullptr);`,
  );
  const all = ["80", "90", "100a"];
  return [
    ...(await countsIn(
      join(scratch, "packed.cu"),
      ["packed.cuh", peerPath("conversions.cuh"), conversionKernels()],
      all,
      (path, architecture) => sassOf(path, architecture, CUTLASS_FLAGS),
    )),
    ...(await countsIn(
      join(scratch, "dots.cu"),
      [...["gguf", "blocks", "bitsandbytes"].map(header), peerPath("dots.cuh"), dotKernels()],
      all,
      sassOf,
    )),
    ...(await countsIn(
      join(scratch, "quantizers.cu"),
      [
        header("blocks"),
        peerPath("quantizers.cuh"),
        `void use(unsigned short* src, unsigned char* dst) { ${launches.join("")} }`,
      ],
      ["90", "100a"],
      usualPathsOf,
      quantizerOf,
    )),
  ];
}

interface Target {
  readonly subjects: readonly string[];
  /** The end of the peer's name; without one, `most` is a count. */
  readonly peer?: string;
  readonly most: number;
  readonly columns: readonly Column[];
}

const DEVICES = ["sm_80", "sm_90", "sm_100a"] as const;

export const TARGETS: readonly Target[] = [
  { subjects: PACKED_NAMES, peer: "_cutlass", most: 1, columns: DEVICES },
  {
    subjects: DOT_FORMATS.map((name) => `${name}_dot`),
    peer: "_by_hand",
    most: 1.15,
    columns: DEVICES,
  },
  {
    subjects: QUANTIZED.map((name) => `${name}_from_bf16`),
    peer: "_bare",
    most: 1.3,
    columns: DEVICES.slice(1),
  },
  { subjects: ["gguf_q4_0_read_x32", "gguf_q8_0_read_x32"], most: 8 * 32, columns: ["wgsl"] },
];

/** A count that is missing is a miss too. */
export function misses(counts: readonly Count[]): string[] {
  const byKey = new Map(counts.map(([subject, column, count]) => [`${subject} ${column}`, count]));
  return TARGETS.flatMap(({ subjects, peer, most, columns }) =>
    subjects.flatMap((subject) =>
      columns.flatMap((column) => {
        const ours = byKey.get(`${subject} ${column}`) ?? NaN;
        const limit = most * (peer ? (byKey.get(`${subject}${peer} ${column}`) ?? NaN) : 1);
        return ours <= limit
          ? []
          : `MISSED ${subject} ${column}: ${ours}, at most ${Math.floor(limit)}`;
      }),
    ),
  );
}
