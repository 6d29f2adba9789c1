/** A safetensors file of made-up weights, for a visitor who has none at hand. */

const [ROWS, COLS] = [128, 256];
const COUNT = ROWS * COLS;

const DRAWS: Record<string, (normal: () => number, index: number) => number> = {
  normal: (normal) => 0.02 * normal(),
  heavy_tails: (normal) => 0.02 * normal() * Math.exp(0.7 * normal()),
  rare_outliers: (normal, index) => 0.02 * normal() * (index % 4099 === 0 ? 50 : 1),
  uneven_rows: (normal, index) => 0.002 * normal() * 2 ** (Math.floor(index / COLS) % 7),
};

/** Xorshift and Box–Muller from a fixed seed, so that the sample is the same every time. */
function normalNumbers(): () => number {
  let state = 0x2545f491;
  const uniform = (): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

export function sampleFile(): File {
  const entries = Object.keys(DRAWS).map((name, at) => [
    name,
    { dtype: "F32", shape: [ROWS, COLS], data_offsets: [4 * COUNT * at, 4 * COUNT * (at + 1)] },
  ]);
  const header = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  const normal = normalNumbers();
  const data = Object.values(DRAWS).map((draw) =>
    Float32Array.from({ length: COUNT }, (_, index) => draw(normal, index)),
  );
  const parts = [BigUint64Array.of(BigInt(header.length)), header, ...data];
  return new File(parts, "A sample of made-up weights");
}
