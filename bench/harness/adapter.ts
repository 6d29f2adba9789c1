/** Times work on a WebGPU device. */

export function isSoftware({ adapterInfo }: GPUDevice): boolean {
  return adapterInfo.isFallbackAdapter;
}

export function adapterName(device: GPUDevice): string {
  return isSoftware(device) ? device.adapterInfo.description : device.adapterInfo.device;
}

/** From submission until the queue is idle, so the work must be long beside a submission. */
export async function secondsOf(
  device: GPUDevice,
  record: (encoder: GPUCommandEncoder) => void,
): Promise<number> {
  const encoder = device.createCommandEncoder();
  device.pushErrorScope("validation");
  record(encoder);
  const commands = encoder.finish();
  const start = performance.now();
  device.queue.submit([commands]);
  await device.queue.onSubmittedWorkDone();
  const seconds = (performance.now() - start) / 1000;
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return seconds;
}
