/** WebAssembly text to bytes. */
import type wabtModule from "wabt";

let wabt: ReturnType<typeof wabtModule> | undefined;

export async function assemble(name: string, text: string): Promise<Uint8Array> {
  wabt ??= import("wabt").then((module) => module.default());
  const module = (await wabt).parseWat(name, text, { simd: true });
  try {
    module.validate();
    return module.toBinary({}).buffer;
  } finally {
    module.destroy();
  }
}
