// Block functions on arrays in a WebAssembly memory, and on arrays long enough to be cut into pieces.
import { beforeAll, describe, expect, test } from "vitest";
import { bytesOf, importFresh } from "../../templates/golden/support/modules.ts";
import { noise } from "../../templates/golden/support/random.ts";
import { withWebAssembly } from "../../templates/golden/support/webassembly.ts";
import { blockSuite } from "./scratch.ts";

const PAGE = 0x10000;
/** Where arrays lie beyond what any of these calls borrows. */
const CLEAR = 8 * PAGE;
/** More than the arrays of a call take. */
const WATCHED = 48 * PAGE;
/** Three pieces, even where they are longest. */
const SHAPE = { rows: 1753, cols: 301 };
const COUNT = SHAPE.rows * SHAPE.cols;
const STREAM = { seed: 5, startIndex: 2 ** 32 - 40000 };
const NOISY = "element: e2m1, scale: e4m3, size: 16, scaleRule: two-level, rounding: stochastic";
const SPEC = `blocks: [gguf_q4_0, nvfp4, bnb_nf4, fp8_tensor,
  { name: noisy, ${NOISY} }, { name: noisy_rows, ${NOISY}, inRows: true }]`;

/** Each format's options for both directions, and those for quantising alone. */
const FORMATS = {
  ggufQ40: [{ count: COUNT }],
  nvfp4: [{}],
  noisy: [{}, STREAM],
  bnbNf4: [SHAPE],
  fp8Tensor: [SHAPE],
  noisyRows: [SHAPE, STREAM],
};

const floats = Float32Array.from({ length: COUNT }, (_, at) => Math.sin(at * at) * (1 + (at % 97)));
const SOURCES = {
  f32: floats,
  f16: Uint16Array.from(floats, (value) => (value * 300) & 0xbfff),
  bf16: Uint16Array.from(new Uint32Array(floats.buffer), (bits) => bits >>> 16),
};

const suite = blockSuite(SPEC, undefined, { targets: ["ts"] });
let code, plain;
beforeAll(async () => void ([code, plain] = [await importFresh(suite), await importFresh(suite)]));

const { Instance } = WebAssembly;
/** The memory of each run of a block's kernel. */
const runs: object[] = [];
const spy = Object.assign(Object.create(WebAssembly), {
  Instance: class {
    exports = {};
    constructor(module, imports) {
      for (const [name, kernel] of Object.entries(new Instance(module, imports).exports)) {
        this.exports[name] = (...args) => {
          if (name !== "convert") runs.push(imports.host.memory);
          return kernel(...args);
        };
      }
    }
  },
});

function mapArrays(stored, map) {
  if (ArrayBuffer.isView(stored)) return map(stored);
  if (typeof stored !== "object") return stored;
  return Object.fromEntries(
    Object.entries(stored).map(([key, item]) => [key, mapArrays(item, map)]),
  );
}

/** Runs both directions from `start` on, and gives the share of kernel runs that were in `memory`. */
function check(name: string, format: string, memory: WebAssembly.Memory, start: number): number {
  const [both, stream] = FORMATS[name];
  const options = { ...both, format };
  const [stored, values] = withWebAssembly(undefined, () => {
    const result = plain[`${name}Quantize`](SOURCES[format], { ...options, ...stream });
    return [result, plain[`${name}Dequantize`](result, options)];
  });

  const watched = [0, start].map((at) => new Uint8Array(memory.buffer, at, WATCHED));
  for (const bytes of watched) bytes.set(noise(bytes.length));
  const call = (direction: string, input, expected, more?: object): void => {
    let end = start;
    const place = (array) => {
      const view = new array.constructor(memory.buffer, end, array.length);
      end += 4 * Math.ceil(array.byteLength / 4);
      return view;
    };
    const src = mapArrays(input, (array) => {
      const view = place(array);
      view.set(array);
      return view;
    });
    const dst = mapArrays(expected, place);
    const before = watched.map((bytes) => bytes.slice());
    const result = withWebAssembly(spy, () =>
      code[name + direction](src, { ...options, ...more, dst, memory }),
    );
    const asText = (array) => Buffer.from(bytesOf(array)).toString("base64");
    expect(mapArrays(result, asText)).toEqual(mapArrays(expected, asText));
    mapArrays(dst, (view) => {
      for (const [at, { byteOffset }] of watched.entries()) {
        const lead = view.byteOffset - byteOffset;
        if (lead >= 0 && lead < WATCHED)
          before[at]!.set(bytesOf(view).subarray(0, WATCHED - lead), lead);
      }
    });
    expect(watched.map((bytes, at) => Buffer.compare(bytes, before[at]!))).toEqual([0, 0]);
  };
  runs.length = 0;
  call("Quantize", SOURCES[format], stored, stream);
  call("Dequantize", stored, values);
  expect(runs.length).toBeGreaterThan(0);
  return runs.filter((each) => each === memory).length / runs.length;
}

describe.for(Object.keys(FORMATS))(
  "%s gives plain JavaScript's bytes, and changes no others,",
  (name) => {
    const limits = { initial: 64, maximum: 64 };

    test.for(Object.keys(SOURCES))("in place, as %s", (format) => {
      // Only tails are copied: one for each direction, and one for the search.
      expect(check(name, format, new WebAssembly.Memory(limits), CLEAR)).toBeGreaterThan(0.7);
    });

    test.for(["f32", "bf16"])("from the memory's first byte on, as %s", (format) => {
      expect(check(name, format, new WebAssembly.Memory(limits), 0)).toBeLessThan(1);
    });

    test("in a shared memory, which lends no bytes", () => {
      expect(check(name, "f32", new WebAssembly.Memory({ ...limits, shared: true }), CLEAR)).toBe(
        0,
      );
    });

    test("across 2 GiB", () => {
      const memory = new WebAssembly.Memory({ initial: 2 ** 15 + 56 });
      expect(check(name, "f32", memory, 2 ** 31 - PAGE / 2)).toBeGreaterThan(0.7);
    });
  },
);

describe("a call is refused", () => {
  const memory = new WebAssembly.Memory({ initial: 1 });
  const values = new Float32Array(memory.buffer, 0, 64);
  const bytes = (start: number, length: number) => new Uint8Array(memory.buffer, start, length);
  const tensors = { weight: bytes(256, 32), absmax: bytes(288, 4) };
  const shape = { rows: 1, cols: 64 };
  const outside = { ...tensors, absmax: new Uint8Array(4) };

  test.for([
    () => code.ggufQ40Quantize(values, { memory }),
    () => code.ggufQ40Quantize(values.slice(), { memory, dst: bytes(256, 36) }),
    () => code.ggufQ40Dequantize(bytes(256, 36), { memory }),
    () => code.ggufQ40Dequantize(new Uint8Array(36), { memory, dst: values }),
    () => code.ggufQ40Dequantize(bytes(256, 36), { memory: null, dst: values }),
    () => code.bnbNf4Quantize(values, { ...shape, memory }),
    () => code.bnbNf4Quantize(values, { ...shape, memory, dst: outside }),
    () => code.bnbNf4Dequantize(tensors, { ...shape, memory }),
    () => code.bnbNf4Dequantize(outside, { ...shape, memory, dst: values }),
  ])("where an array lies outside the memory: %s", (call) => {
    expect(call).toThrow(/src and dst must be views of memory.buffer/);
  });

  test.for<[object, RegExp]>([
    [{ weight: tensors.weight }, /the tensor absmax is missing/],
    [{ ...tensors, absmax: bytes(288, 8) }, /absmax has 8 bytes, but 1 rows of 64 need 4/],
    [{ ...tensors, absmax: bytes(284, 4) }, /dst overlaps/],
    [{ ...tensors, absmax: bytes(0, 4) }, /dst overlaps/],
  ])("where a matrix's dst does not fit: %#", ([dst, message]) => {
    expect(() => code.bnbNf4Quantize(values, { ...shape, dst })).toThrow(message);
  });
});

test("an earlier matrix that serves as dst takes the new tensor scale", () => {
  const dst = code.noisyRowsQuantize(floats, { ...SHAPE, tensorScale: 3 });
  expect(code.noisyRowsQuantize(floats, { ...SHAPE, dst })).toEqual(dst);
  expect(dst.tensorScale).not.toBe(3);
});
