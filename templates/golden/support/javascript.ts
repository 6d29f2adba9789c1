/** Makes runners of what one kind of subject does in ts/ and js/, with WebAssembly and without. */
import { importFresh, type Exports, type Script } from "./modules.ts";
import type { Backend, Named, Runner, Session } from "./suite.ts";
import { watchWebAssembly, withWebAssembly } from "./webassembly.ts";

/** Arrays this long and longer go through WebAssembly. */
const WASM_FROM_LENGTH = 128;

export interface Engine {
  readonly exports: Exports;
  readonly hasWasm: boolean;
  /** Runs `action`. Where the subject promises WebAssembly, a long array must go through it. */
  run(subject: Named & { readonly wasm?: boolean }, length: number, action: () => void): void;
}

export interface JavaScriptFeature<Subject, Opened> {
  covers?(subject: Subject, hasWasm: boolean): boolean;
  session(engine: Engine): Opened;
}

export interface JavaScriptRunner<Subject, Opened> extends Runner<Subject> {
  readonly plainJs: Backend<Subject, Opened>;
  readonly wasm: Backend<Subject, Opened>;
}

function engineOf(exports: Exports, hasWasm: boolean): Engine {
  const watch = hasWasm ? watchWebAssembly() : undefined;
  const run: Engine["run"] = ({ name, wasm }, length, action) => {
    const callsBefore = watch?.calls;
    withWebAssembly(watch?.api, action);
    if (watch && wasm && length >= WASM_FROM_LENGTH && watch.calls === callsBefore) {
      const message = `${name} ran ${length} elements without its WebAssembly`;
      throw new Error(message, { cause: watch.failure });
    }
  };
  return { exports, hasWasm, run };
}

export function javascriptRunners<Subject, Opened extends Session<Subject>>(
  feature: JavaScriptFeature<Subject, Opened>,
): Record<Script, JavaScriptRunner<Subject, Opened>> {
  const runner = (target: Script, language: string): JavaScriptRunner<Subject, Opened> => {
    const backend = (hasWasm: boolean): Backend<Subject, Opened> => ({
      name: hasWasm ? "wasm" : "js",
      title: `${language} ${hasWasm ? "with" : "without"} WebAssembly`,
      covers: (subject) => feature.covers?.(subject, hasWasm) ?? true,
      open: async (suite) => feature.session(engineOf(await importFresh(suite, target), hasWasm)),
    });
    const [plainJs, wasm] = [backend(false), backend(true)];
    return { target, plainJs, wasm, backends: () => [plainJs, wasm] };
  };
  return { ts: runner("ts", "TypeScript"), js: runner("js", "JavaScript") };
}
