import { joinName } from "../../ir/graph.ts";
import type { Kernel } from "../../ir/kernel/builder.ts";
import { Linear } from "../../ir/linear.ts";
import type { Buffer, Node } from "../../ir/node.ts";
import { wordLanes, type Lanes, type SimdFrame } from "../../machines/frame.ts";
import { PART_BYTES, type Address } from "../../machines/instruction-set.ts";

/** One block of SIMD statements, and the pointers that it needs. */
export class Body {
  readonly #kernel: Kernel;
  readonly #frame: SimdFrame;
  readonly #pointers = new Map<string, { pointer: string; constant: number }>();

  readonly #parameters: Node[] = [];

  constructor(kernel: Kernel, frame: SimdFrame) {
    this.#kernel = kernel;
    this.#frame = frame;
    frame.enter(kernel.scopes);
  }

  /** `index` counts the buffer's units. */
  address(buffer: Buffer, index: Linear): Address {
    return this.byteAddress(buffer, index.times(buffer.unit / 8));
  }

  /** Addresses a constant distance apart share a pointer. */
  byteAddress(buffer: Buffer, byte: Linear): Address {
    const key = [
      buffer.name,
      ...[...byte.multiples].map(([{ id }, factor]) => `${id}*${factor}`).sort(),
    ].join();
    if (!this.#pointers.has(key)) {
      // A pointer's own offset is unsigned, so one that is subtracted from must start at a real address.
      const falls = [...byte.multiples.values()].some((factor) => factor < 0);
      const constant = falls ? byte.constant : Math.min(byte.constant, 0);
      const pointer = this.#kernel.pointer(
        joinName(buffer.name, "here"),
        buffer,
        new Linear(byte.graph, constant, byte.multiples),
      );
      this.#pointers.set(key, { pointer, constant });
    }
    const { pointer, constant } = this.#pointers.get(key)!;
    return { pointer, offset: byte.constant - constant };
  }

  load(buffer: Buffer, index: Linear): string {
    return this.#frame.machine.load(this.#frame.run(this.address(buffer, index)), PART_BYTES);
  }

  store(buffer: Buffer, index: Linear, value: string): void {
    this.#frame.store(this.#frame.run(this.address(buffer, index)), PART_BYTES, value);
  }

  /** A parameter of the kernel, in every lane. */
  parameter(name: string): Lanes {
    const node = this.#kernel.parameterNamed(name);
    return wordLanes(() => {
      this.#parameters.push(node);
      return this.#frame.machine.broadcast(node.text!);
    });
  }

  close(): void {
    this.#kernel.add({ kind: "simd", lines: this.#frame.takeStatements(), args: this.#parameters });
  }
}
