/** Repeats conversions on WebGPU, on a device that is replaced when it is lost. */
import type { Format, Input } from "./formats/format.ts";

export class Gpu {
  readonly #onStatus: (status: string) => void;
  #opening: Promise<GPUDevice | undefined> | undefined;
  #hasOpened = false;

  constructor(onStatus: (status: string) => void) {
    this.#onStatus = onStatus;
  }

  async device(): Promise<GPUDevice | undefined> {
    const device = await (this.#opening ??= this.#open());
    // A GPU that has been reset may be back by the next time.
    if (!device) this.#opening = undefined;
    return device;
  }

  /** Whether the GPU gives the CPU's bits. A failure gets one more try, on a new device. */
  async agrees(format: Format, input: Input, signal: AbortSignal): Promise<boolean> {
    const expected = format.onCpu(input);
    const attempt = async (): Promise<boolean> => {
      const device = await this.device();
      if (!device) throw new Error("the device was lost");
      const { stored, decoded } = await format.onGpu(device, input);
      const storesSame = stored.every((codes, at) => sameBits(codes, expected.stored[at]!));
      return storesSame && sameBits(decoded, expected.decoded);
    };
    return attempt().catch(async () => {
      signal.throwIfAborted();
      const failed = this.#opening;
      this.#opening = undefined;
      (await failed)?.destroy();
      return attempt();
    });
  }

  async #open(): Promise<GPUDevice | undefined> {
    const adapter = await navigator.gpu?.requestAdapter().catch(() => undefined);
    const device = await adapter?.requestDevice().catch(() => undefined);
    if (!adapter || !device) {
      this.#onStatus(`${this.#hasOpened ? "The GPU was lost" : "No WebGPU"}: using the CPU`);
      return undefined;
    }
    this.#hasOpened = true;
    const opening = this.#opening;
    void device.lost.then(() => {
      if (this.#opening === opening) this.#opening = undefined;
    });
    const name = [adapter.info?.vendor, adapter.info?.architecture].join(" ").trim();
    this.#onStatus(`WebGPU: ${name || "ready"}`);
    return device;
  }
}

function sameBits(first: ArrayBufferView, second: ArrayBufferView): boolean {
  const a = new Uint8Array(first.buffer, first.byteOffset, first.byteLength);
  const b = new Uint8Array(second.buffer, second.byteOffset, second.byteLength);
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}
