// A plausible wrong call is honoured or refused, and never does something else.
import { beforeAll, expect, test } from "vitest";
import * as hostBlocks from "../../generated/ts/blocks.ts";
import { f32ToE4m3Array } from "../../generated/ts/fp8.ts";
import * as blocks from "../../generated/webgpu/blocks.ts";
import * as fp8 from "../../generated/webgpu/fp8.ts";
import { gpuDevice } from "../../templates/golden/support/gpu.ts";
import { describeOnDawn, limitedDevice } from "../webgpu/support.ts";

const values = Float32Array.from({ length: 200 }, (_, at) => Math.sin(at));
const [mx, nv] = [hostBlocks.mxfp4Quantize(values), hostBlocks.nvfp4Quantize(values)];

describeOnDawn("on a GPU", () => {
  let device, encoder, a, b, c;
  beforeAll(async () => {
    device = await gpuDevice();
    encoder = device.createCommandEncoder();
    [a, b, c] = [0, 1, 2].map(() =>
      device.createBuffer({ size: 1024, usage: GPUBufferUsage.STORAGE }),
    );
  });

  test.for([
    ["one part", 2 ** 20],
    ["several parts", 256],
  ])("an array is read when the call is made, in %s", async ([, maxBufferSize]) => {
    const small = limitedDevice(device, { maxBufferSize }).device;
    const array = new Float32Array(200);
    const pending = [1, 2, 4].map((value) => fp8.f32ToE4m3OnGpu(small, array.fill(value)));
    array.fill(NaN);
    expect(await Promise.all(pending)).toEqual(
      [1, 2, 4].map((value) => f32ToE4m3Array(array.fill(value))),
    );
  });

  test("so are stored blocks", async () => {
    const stored = structuredClone(mx);
    const pending = blocks.mxfp4DequantizeOnGpu(device, stored);
    stored.scales.fill(0);
    expect(await pending).toEqual(hostBlocks.mxfp4Dequantize(mx));
  });

  test("dequantising takes a tensor scale and a short count", async () => {
    expect(await blocks.nvfp4DequantizeOnGpu(device, nv, { tensorScale: 0.25, count: 40 })).toEqual(
      hostBlocks.nvfp4Dequantize({ ...nv, tensorScale: 0.25 }).slice(0, 40),
    );
  });

  test.for([
    [
      () => blocks.mxfp4DequantizeOnGpu(device, mx, { dst: new Float32Array(200) }),
      /dst is not among/,
    ],
    [
      () => blocks.mxfp4DequantizeOnGpu(device, mx, new Float32Array(200)),
      /options must be an object/,
    ],
    [() => blocks.mxfp4DequantizeOnGpu(device, { ...mx, tensorScale: 2 }), /has no tensor scale/],
    [() => blocks.mxfp4QuantizeOnGpu(device, values, { dst: mx }), /dst is not among/],
    [
      () => blocks.mxfp4QuantizeRecord(device, encoder, a, b, c, 32, { tensorScale: 2 }),
      /has no tensor scale/,
    ],
    [
      () => blocks.mxfp4DequantizeRecord(device, encoder, a, b, c, 32, "f16"),
      /options must be an object/,
    ],
    [() => fp8.f32ToE4m3OnGpu(device, values, new Uint8Array(200)), /options must be an object/],
    [
      () => fp8.f32ToE4m3ScaledOnGpu(device, values, 2, { dst: new Uint8Array(200) }),
      /dst is not among/,
    ],
    [() => fp8.f32ToE4m3AmaxOnGpu(device, values, { count: 3 }), /takes no options/],
    [
      () => fp8.f32ToE4m3Record(device, encoder, a, b, 4, 0.5),
      /options must be an object, not Number/,
    ],
    [() => fp8.f32ToE4m3RsRecord(device, encoder, a, b, 4, { count: 2 }), /options.count says 2/],
    [
      () => fp8.f32ToE4m3Record(device, encoder, { buffer: a, byteOffset: 16 }, b, 4),
      /has a byteOffset/,
    ],
  ])("%s is refused", async ([call, message]) => {
    const outcome = (async () => call())();
    await expect(outcome).rejects.toThrow(message);
    await expect(outcome).rejects.toThrow(TypeError);
  });
});
