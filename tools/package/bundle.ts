/** The generator in a few files: Node takes longer to load its hundreds than to run a small spec. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { ownRoot } from "../../generator/package/root.ts";

/** Every command needs it, and its many modules would take a third of a run that has nothing to do. */
const BUNDLED = "zod";

export async function bundle(outdir: string): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync(join(ownRoot(), "package.json"), "utf8"));
  await build({
    absWorkingDir: ownRoot(),
    entryPoints: ["generator/index.ts", "generator/cli/main.ts"],
    external: Object.keys(dependencies).filter((name) => name !== BUNDLED),
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node20",
  });
  const licence = join(ownRoot(), "node_modules", BUNDLED, "LICENSE");
  copyFileSync(licence, join(outdir, `chunks/${BUNDLED}.LICENSE`));
}
