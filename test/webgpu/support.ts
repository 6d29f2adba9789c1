/** What the WebGPU tests share. */
import { join } from "node:path";
import { describeBackend } from "../../templates/golden/support/backends.ts";

export function describeOnDawn(title, declare) {
  describeBackend({ name: "wgsl" }, title, declare);
}

export function importKernels({ folder, stem }) {
  return import(/* @vite-ignore */ join(folder, "webgpu", `${stem}.ts`));
}

function overriding(target, overrides) {
  return new Proxy(target, {
    get(_, key) {
      const value = overrides[key] ?? target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

/**
 * The device as if it had lower limits, which no real one may: WebGPU never grants less than its
 * defaults. `seen` has what a device with such limits would check.
 */
export function limitedDevice(device, lowered = {}) {
  const limits = overriding(device.limits, lowered);
  const seen = { workgroups: [], bindingSizes: [], bufferSizes: [], pipelines: 0 };
  const watchPass = (pass) =>
    overriding(pass, {
      dispatchWorkgroups(count) {
        seen.workgroups.push(count);
        pass.dispatchWorkgroups(count);
      },
    });
  const limited = overriding(device, {
    limits,
    createCommandEncoder() {
      const encoder = device.createCommandEncoder();
      return overriding(encoder, { beginComputePass: () => watchPass(encoder.beginComputePass()) });
    },
    createBindGroup(group) {
      seen.bindingSizes.push(...group.entries.map(({ resource }) => resource.size ?? 0));
      return device.createBindGroup(group);
    },
    createBuffer(descriptor) {
      seen.bufferSizes.push(descriptor.size);
      return device.createBuffer(descriptor);
    },
    createComputePipeline(descriptor) {
      seen.pipelines++;
      return device.createComputePipeline(descriptor);
    },
  });
  return { device: limited, seen };
}
