/** Takes WebAssembly away from generated code, or watches how it is used. */

export interface Watch {
  /** Stands in for the global `WebAssembly`. */
  readonly api: typeof WebAssembly;
  /** How many modules were compiled. */
  modules: number;
  /** How often an exported function ran. */
  calls: number;
  /** What compiling threw, which generated code answers by falling back in silence. */
  failure?: unknown;
}

export function withWebAssembly<Result>(replacement: unknown, action: () => Result): Result {
  const original = Object.getOwnPropertyDescriptor(globalThis, "WebAssembly")!;
  Object.defineProperty(globalThis, "WebAssembly", { ...original, value: replacement });
  try {
    return action();
  } finally {
    Object.defineProperty(globalThis, "WebAssembly", original);
  }
}

export function watchWebAssembly(): Watch {
  const real = WebAssembly;
  const watch: Watch = { api: Object.create(real), modules: 0, calls: 0 };

  const counted = (value: unknown): unknown =>
    typeof value !== "function"
      ? value
      : (...args: unknown[]) => {
          watch.calls++;
          return value(...args);
        };

  const Module = new Proxy(real.Module, {
    construct(target, args) {
      watch.modules++;
      try {
        return Reflect.construct(target, args);
      } catch (error) {
        watch.failure = error;
        throw error;
      }
    },
  });
  const Instance = new Proxy(real.Instance, {
    construct(target, args) {
      const entries = Object.entries(Reflect.construct(target, args).exports);
      return { exports: Object.fromEntries(entries.map(([key, value]) => [key, counted(value)])) };
    },
  });
  Object.assign(watch.api, { Module, Instance });
  return watch;
}
