/** The contents of the folder that goes to a GPU machine. */
import { readdirSync, readFileSync } from "node:fs";
import { generate, loadSpecs, type SpecSource } from "../../generator/index.ts";
import { SOFTWARE_NAMESPACE, type Files, type Section } from "./section.ts";
import { blockSection } from "./sections/blocks.ts";
import { matrixSection } from "./sections/matrices.ts";
import { peerFiles } from "./sections/peers.ts";
import { readerSection } from "./sections/readers.ts";
import { scaledSection } from "./sections/scaled.ts";
import { conversionSection } from "./sections/conversions.ts";
import { typeSection } from "./sections/types.ts";

const SECTIONS: readonly Section[] = [
  conversionSection,
  scaledSection,
  typeSection,
  blockSection,
  matrixSection,
  readerSection,
];

const PROGRAM = new URL("program/", import.meta.url);

function programFiles(): Files {
  const place = (name: string): string => (/\.cuh?$/.test(name) ? `src/${name}` : name);
  return new Map(
    readdirSync(PROGRAM).map((name) => [place(name), readFileSync(new URL(name, PROGRAM))]),
  );
}

async function headers(sources: SpecSource[], folder: string, namespace: string): Promise<Files> {
  const options = { targets: ["cuda"], tests: false, cudaNamespace: namespace } as const;
  const files = [...(await generate(sources, options))].filter(([path]) => path.endsWith(".cuh"));
  return new Map(files.map(([path, content]) => [path.replace("cuda", folder), content]));
}

export async function deviceFolder(
  given: readonly SpecSource[],
  probes: readonly SpecSource[] = [],
  hasPeers = false,
): Promise<Files> {
  const sources = [...given, ...probes];
  const probeNames = new Set(probes.map(({ path }) => path));
  const specs = loadSpecs(sources).map((spec) => ({
    ...spec,
    isProbe: probeNames.has(spec.fileName),
  }));
  return new Map([
    ...programFiles(),
    ...(await headers(sources, "cuda", "narrowcast")),
    ...(await headers(sources, "software", SOFTWARE_NAMESPACE)),
    ...specs.flatMap((spec) => SECTIONS.flatMap((section) => [...section(spec)])),
    ...(hasPeers ? peerFiles() : []),
  ]);
}
