/** A safetensors file of made-up weights, for a visitor who has none at hand. */

const SHAPE = [256, 256];
const COUNT = SHAPE[0]! * SHAPE[1]!;

function normal(): number {
  return Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
}

const DRAWS: Record<string, (index: number) => number> = {
  normal: () => 0.02 * normal(),
  heavy_tails: () => 0.02 * normal() * Math.exp(0.7 * normal()),
  rare_outliers: (index) => 0.02 * normal() * (index % 4099 === 0 ? 50 : 1),
  uneven_rows: (index) => 0.002 * normal() * 2 ** (Math.floor(index / SHAPE[1]!) % 7),
};

export function sampleFile(): File {
  const entries = Object.keys(DRAWS).map((name, at) => [
    name,
    { dtype: "F32", shape: SHAPE, data_offsets: [4 * COUNT * at, 4 * COUNT * (at + 1)] },
  ]);
  const header = new TextEncoder().encode(JSON.stringify(Object.fromEntries(entries)));
  const data = Object.values(DRAWS).map((draw) =>
    Float32Array.from({ length: COUNT }, (_, index) => draw(index)),
  );
  return new File([BigUint64Array.of(BigInt(header.length)), header, ...data], "Made-up weights");
}
