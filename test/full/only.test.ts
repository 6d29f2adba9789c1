// Each value of `only` gives files that compile, and that hold what was asked for and no more.
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { generate } from "../../generator/index.ts";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import { compileShader, gpuDevice } from "../../templates/golden/support/gpu.ts";
import { cudaHost } from "../../templates/golden/support/machines.ts";
import { run } from "../../templates/golden/support/programs.ts";
import { needing, nvccFlags } from "../../tools/cuda/toolkit.ts";
import { write } from "../cli/support.ts";
import { KINDS, unusedIn } from "../link/unused.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeFiles } from "../support/specs.ts";
import { GENERATED, WARNINGS } from "../types/support.ts";
import { describeOnDawn, importKernels } from "../webgpu/support.ts";

/** The names of `mine` are checked. The other entries need other helpers. */
const CONVERSIONS = [
  { from: "f32", to: "e4m3", scaled: ["multiply", "divide"], name: "mine" },
  { from: "f32", to: "e2m1", rounding: "stochastic", width: [2, 8] },
  { from: "e3m2", to: "f64" },
  { from: "f16", to: "i4", packing: "high-first", scaled: true },
  { from: "bf16", to: "e5m2", scaled: "divide" },
];
const blocks = (...others: string[]): object[] => [
  { extends: "nvfp4", name: "mine" },
  ...["gguf_q4_0", ...others].map((name) => ({ extends: name })),
];

type Kernels = Record<string, (...given: unknown[]) => Promise<unknown>>;

interface Case {
  readonly entries: { conversions: object[] } | { blocks: object[] };
  /** What each file offers, after `mine`. `-` is that name itself. A kind that is absent has no file. */
  readonly names: Readonly<Record<string, string>>;
  /** C++ that makes the templates compile. */
  readonly onHost?: string;
  readonly launch?: string;
  /** The shipped entry that `mine` equals, and a call that both must answer alike. */
  readonly onGpu?: [
    stem: string,
    name: string,
    call: (all: Kernels, device: GPUDevice, name: string) => Promise<unknown>,
  ];
}

const VALUES = Float32Array.from({ length: 64 }, (_, at) => (at - 20) / 3);
const STORED = { scales: Uint8Array.of(0x38), elements: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8) };

const CASES: Record<string, Case> = {
  scalar: {
    entries: { conversions: CONVERSIONS },
    names: {
      ts: "- Bits ScaledBits DividedBits",
      wgsl: "- _bits _scaled_bits _divided_bits",
      webgpu: "Wgsl ScaledWgsl DividedWgsl",
      cuda: "- _bits _scaled_bits _divided_bits",
    },
  },
  vector: {
    entries: { conversions: CONVERSIONS },
    // WGSL has no private names, so the function that vectors call is there too.
    names: { ts: "X4", wgsl: "_bits _x4 _x4_bits", webgpu: "Wgsl", cuda: "_x4" },
  },
  array: {
    entries: { conversions: CONVERSIONS },
    names: {
      ts: "Array ScaledArray DividedArray Amax",
      cuda: "_array _scaled_array _divided_array _amax",
    },
  },
  kernel: {
    entries: { conversions: CONVERSIONS },
    names: {
      webgpu:
        "Record OnGpu ScaledRecord ScaledOnGpu DividedRecord DividedOnGpu AmaxRecord AmaxOnGpu",
      cuda: "_launch _scaled_launch _divided_launch _amax_launch",
    },
    launch:
      "mine_launch(values, bytes, 9, nullptr); mine_scaled_launch(values, bytes, 9, 2.0f, nullptr);",
    onGpu: [
      "fp8",
      "f32ToE4m3",
      (all, device, name) => all[`${name}ScaledOnGpu`](device, VALUES, 3),
    ],
  },
  cast: {
    entries: { conversions: [...CONVERSIONS, { from: "f64", to: "i32", rounding: "to-odd" }] },
    names: { cuda: "" },
    onHost: "cast<int, rounding::to_odd>(double(values[0]));",
  },
  quantize: {
    entries: { blocks: blocks("fp8_block128") },
    names: {
      ts: "Quantize TensorScale Scale Multiplier Encode Offset",
      wgsl: "_scale _multiplier _encode _offset",
      webgpu: "Wgsl QuantizeRecord QuantizeOnGpu TensorScale",
      cuda: "_block _tensor_scale _amax _amax_launch _quantize _quantize_launch _encode_block",
    },
    onHost: "mine_quantize(values, bytes, bytes, 9, mine_amax(values, 9));",
    launch: "mine_quantize_launch(values, bytes, bytes, 9, 2.0f, nullptr);",
    onGpu: ["blocks", "nvfp4", (all, device, name) => all[`${name}QuantizeOnGpu`](device, VALUES)],
  },
  dequantize: {
    entries: { blocks: blocks("gguf_q4_k", "awq_int4") },
    names: {
      ts: "Dequantize Factor Decode Offset",
      wgsl: "_factor _decode _offset",
      webgpu: "Wgsl DequantizeRecord DequantizeOnGpu",
      cuda: "_block _dequantize _dequantize_launch",
    },
    onHost: "mine_dequantize(bytes, bytes, values, 9, 2.0f);",
    launch: "mine_dequantize_launch(bytes, bytes, values, 9, 2.0f, nullptr);",
    onGpu: [
      "blocks",
      "nvfp4",
      (all, device, name) => all[`${name}DequantizeOnGpu`](device, { ...STORED, tensorScale: 2 }),
    ],
  },
  reader: {
    entries: { blocks: blocks("gguf_q4_k") },
    names: {
      ts: "Factor Decode Offset",
      wgsl: "_factor _decode _offset _decode_word _decode_word_bits _decode_block _decode_block_bits",
      webgpu: "Wgsl ReaderWgsl",
      cuda: "_block _decode_word _decode_block _read_x32 _read_x32_f16 _read_x32_bf16",
    },
  },
};

const OFFERED: Record<string, RegExp> = {
  ts: /^export (?:function|const) mine(\w*)/gm,
  webgpu: /^export (?:async )?(?:function|const) mine(\w*)/gm,
  wgsl: /^fn mine(\w*)/gm,
  cuda: /(?:using|,)\s+own::mine(\w*)(?=[,;])/g,
};

describe.for(Object.entries(CASES))(
  "only: %s",
  ([only, { entries, names, onHost = "", launch = "", onGpu }]) => {
    const folder = scratchFolder();
    const outputs = new Map<string, [path: string, text: string]>();
    let spec: object;

    // Generation itself type-checks the TypeScript.
    beforeAll(async () => {
      const [[key, list]] = Object.entries(entries) as [[string, object[]]];
      const text = JSON.stringify({ [key]: list.map((entry) => ({ ...entry, only })) });
      const files = await generate([{ path: "less.json", text }], { tests: false });
      writeFiles(folder, files);
      [spec] = JSON.parse(files.get("manifest.json")!).specs;
      for (const file of files) outputs.set(file[0].split("/")[0]!, file);
    });

    test.for(KINDS)("%s has what was asked for, and nothing unused", (kind) => {
      expect(outputs.has(kind)).toBe(kind in names);
      if (!outputs.has(kind)) return;
      const [path, text] = outputs.get(kind)!;
      const offered = Array.from(text.matchAll(OFFERED[kind]!), ([, end]) => end || "-");
      expect(new Set(offered)).toEqual(new Set(names[kind]!.match(/\S+/g)));
      expect(unusedIn(path, text, spec)).toEqual([]);
    });

    const source = (name: string, calls: string): string => {
      const user = `void use(float* values, unsigned char* bytes) { (void)values, (void)bytes; ${calls} }`;
      write(join(folder, name), `#include "cuda/less.cuh"\nusing namespace narrowcast;\n${user}\n`);
      return join(folder, name);
    };

    describeBackend(cudaHost, "g++", () => {
      const simd = process.arch === "x64" ? [["-mavx2", "-mf16c"]] : [];
      test("compiles it", async () => {
        for (const flags of [[], ...simd]) {
          const file = source("host.cpp", onHost);
          await run("g++", ["-std=c++17", ...WARNINGS, ...flags, "-c", file, "-o", `${file}.o`]);
        }
      });
    });

    describeBackend(needing(), "nvcc", () => {
      test("compiles it", async () => {
        const file = source("device.cu", onHost + launch);
        await run("nvcc", [...nvccFlags("100a"), "-c", file, "-o", `${file}.o`]);
      });
    });

    if ("wgsl" in names) {
      describeOnDawn("the shader", () => {
        test("compiles", () => compileShader(outputs.get("wgsl")![1]));
      });
    }

    if (onGpu) {
      describeOnDawn("the kernel", () => {
        test("gives what the shipped one does", async () => {
          const [stem, name, call] = onGpu;
          const device = await gpuDevice();
          const expected = await call(
            await importKernels({ folder: GENERATED, stem }),
            device,
            name,
          );
          const less = await importKernels({ folder, stem: "less" });
          expect(await call(less, device, "mine")).toEqual(expected);
        });
      });
    }
  },
);
