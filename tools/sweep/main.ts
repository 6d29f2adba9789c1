/** `npm run sweep`: all 2^32 f32 inputs through a conversion, checked by digest. */
import { readFileSync } from "node:fs";
import { Command, Option } from "commander";
import { SpecError, type SpecSource } from "../../generator/index.ts";
import { SWEEP_BACKENDS } from "./backends.ts";
import { publishedSweeps } from "./expected.ts";
import { planSweep, sweep, UsageError, type Plan, type Request } from "./sweep.ts";

const BAR_WIDTH = 30;

process.env["NARROWCAST_FETCH_DRIVER"] ??= "1";

interface Flags {
  readonly backend: keyof typeof SWEEP_BACKENDS;
  readonly rounding?: string;
  readonly overflow?: string;
  readonly formats?: string;
  readonly all?: boolean;
}

const program = new Command("npm run sweep --")
  .description("Runs every f32 that is not NaN through a conversion and checks the results.")
  .argument("[FORMAT...]", "the formats to convert to")
  .addOption(
    new Option("--backend <name>", "ts and js are arrays with and without WebAssembly")
      .choices(Object.keys(SWEEP_BACKENDS))
      .default("ts"),
  )
  .option("--rounding <name>", "as in a spec")
  .option("--overflow <name>", "as in a spec")
  .option("--formats <file>", "a spec that defines formats of your own")
  .addOption(
    new Option("--all", "every conversion that the outside test data has digests for").conflicts([
      "rounding",
      "overflow",
      "formats",
    ]),
  )
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .parse();

try {
  const flags = program.opts<Flags>();
  const plans = requestsOf(program.args, flags).map(planSweep);
  for (const plan of plans) if (!(await report(plan, flags.backend))) process.exitCode = 1;
} catch (error) {
  if (!(error instanceof UsageError || error instanceof SpecError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}

function requestsOf(targets: string[], { all, rounding, overflow, formats }: Flags): Request[] {
  if (Boolean(all) === targets.length > 0) {
    throw new UsageError("Give either formats to convert to, such as e4m3, or --all.");
  }
  if (!all) {
    const sources = formats === undefined ? [] : [readSource(formats)];
    return targets.map((to) => ({ to, rounding, overflow, formats: sources }));
  }
  const published = publishedSweeps();
  if (published.length === 0) throw new UsageError("--all needs the test data in ../shared.");
  return published;
}

function readSource(path: string): SpecSource {
  try {
    return { path, text: readFileSync(path, "utf8") };
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${(error as Error).message}`);
  }
}

async function report(plan: Plan, backend: Flags["backend"]): Promise<boolean> {
  const { to, rounding, overflow } = plan.conversion;
  const title = `f32 to ${to.name}, ${rounding}, ${overflow}, on ${backend}`;
  const started = performance.now();
  const { judge, wrongBuckets } = await sweep(plan, backend, (share) => drawBar(title, share));
  const seconds = ((performance.now() - started) / 1000).toFixed(1);

  const ranges = wrongBuckets.map((bucket) => `0x${bucket.toString(16).padStart(2, "0")}......`);
  const verdict =
    ranges.length === 0
      ? `agrees with ${judge}`
      : `DIFFERS from ${judge} among the inputs ${ranges.join(" ")}`;
  console.log(`${title}: ${verdict} (${seconds} s)`);
  return ranges.length === 0;
}

/** Only on a terminal, and gone once it is full. */
function drawBar(title: string, share: number): void {
  if (!process.stderr.isTTY) return;
  const bar = "#".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "-");
  const line = `[${bar}] ${`${Math.floor(100 * share)}`.padStart(3)}% ${title}`;
  const shown = share < 1 ? line.slice(0, (process.stderr.columns || 80) - 1) : "";
  process.stderr.write(`\r\x1b[K${shown}`);
}
