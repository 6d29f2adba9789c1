// The web example's check on WebGPU.
import { expect, test } from "vitest";
import { safetensors, weights } from "../examples/support.ts";
import {
  checkbox,
  describePage,
  figures,
  finished,
  load,
  rowButton,
  tickOnly,
  verdicts,
} from "../examples/web.ts";

const SAME = "Same bits on the GPU and the CPU";
const MODEL = safetensors([
  ["first", "F32", [8, 256], weights(1, 2048).fill(NaN, 5, 6)],
  ["second", "F32", [7, 143], weights(2, 1001)],
]);

/** Runs in the page. `devices` has each device, and `passes` the label of each kernel that ran. */
function watchGpu() {
  Object.assign(globalThis, { devices: [], passes: [] });
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function () {
    globalThis.devices.push(await requestDevice.call(this));
    return globalThis.devices.at(-1);
  };
  const { beginComputePass } = GPUCommandEncoder.prototype;
  GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
    globalThis.passes.push(descriptor.label);
    if (globalThis.passes.length === globalThis.fatalPass) globalThis.devices.at(-1).destroy();
    return beginComputePass.call(this, descriptor);
  };
}

describePage("the web example on WebGPU", (open) => {
  test("finds the CPU's bits for each kind of format", async () => {
    const names = [
      ...["f16", "bf16", "e4m3", "e5m2", "e3m2", "e2m3", "e2m1", "mxfp8_e4m3", "mxfp4", "nvfp4"],
      ...["gguf_q8_0", "bnb_nf4", "int8_tensor"],
    ];
    const page = await open({ gpu: true, formats: [] });
    await load(page, MODEL);
    await tickOnly(page, names);
    await finished(page);
    expect(await verdicts(page)).toEqual(names.map(() => SAME));
  });

  test("says so when the GPU gives other bits", async () => {
    const before = () => {
      const create = GPUDevice.prototype.createShaderModule;
      GPUDevice.prototype.createShaderModule = function ({ label, code }) {
        const faulty = label === "f32_to_e4m3" ? code.replaceAll("0x7eu", "0x7du") : code;
        return create.call(this, { label, code: faulty });
      };
    };
    const page = await open({ gpu: true, before, formats: ["bf16", "e4m3"] });
    await load(page, MODEL);
    expect(await verdicts(page)).toEqual([SAME, "The GPU and the CPU differ"]);
  });

  test("goes on after the device is lost: on a new one, or else on the CPU", async () => {
    const page = await open({ gpu: true, before: watchGpu, formats: ["bf16"] });
    await load(page, MODEL);
    const expected = await figures(page, "bf16");
    const expectAfter = async (mishap, verdict) => {
      await page.evaluate(mishap);
      await load(page, MODEL);
      expect([await verdicts(page), await figures(page, "bf16")]).toEqual([[verdict], expected]);
    };
    await expectAfter("devices[0].destroy()", SAME);
    await expectAfter("fatalPass = passes.length + 2", SAME);
    expect(await page.evaluate("devices.length")).toBe(3);

    await page.evaluate("void (navigator.gpu.requestAdapter = async () => null)");
    await expectAfter(
      "fatalPass = passes.length + 2",
      "Not checked on the GPU: the device was lost",
    );
    expect(await page.textContent("#device")).toBe("The GPU was lost: using the CPU");
    await expectAfter("0", "Converted on the CPU only");
    await expectAfter("delete navigator.gpu.requestAdapter", SAME);
  });

  test("computes only a format that is new, and keeps the picked tensor", async () => {
    const page = await open({ gpu: true, before: watchGpu, formats: ["bf16"] });
    await load(page, MODEL);
    await rowButton(page, "second").click();
    await page.evaluate("passes = []");
    await checkbox(page, "f16").check();
    await finished(page);
    expect(await page.textContent("#subject")).toBe("second");
    expect(new Set(await page.evaluate("passes"))).toEqual(new Set(["f32_to_f16", "f16_to_f32"]));

    await page.evaluate("reads = []");
    await checkbox(page, "bf16").uncheck();
    await checkbox(page, "bf16").check();
    await page.uncheck("#scales");
    await finished(page);
    expect([await page.evaluate("reads"), await verdicts(page)]).toEqual([[], [SAME, SAME]]);
    expect(await page.textContent("#subject")).toBe("second");
  });
});
