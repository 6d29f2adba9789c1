/** The JavaScript and Python contestants that convert arrays. */
import { fileURLToPath } from "node:url";
import type { Entry } from "./contest.ts";
import type { Generated } from "./conversions.ts";
import * as tools from "./tools.ts";

export function workerPath(file: string): string {
  return fileURLToPath(new URL(`../workers/${file}`, import.meta.url));
}

export function nodeCommand(script: string, args: string[], node = process.execPath): string[] {
  return [node, "--no-deprecation", "--import", import.meta.resolve("tsx"), script, ...args];
}

export function javascriptEntries({ folder }: Generated): Entry[] {
  const entry = (name: string, kind: string, about: string, node?: string): Entry => ({
    name,
    about,
    command: () => nodeCommand(workerPath("javascript.ts"), [kind, folder], node),
  });
  const recent = tools.recentNode();
  const onRecent = (name: string, kind: string, about: string): Entry =>
    recent
      ? entry(name, kind, `${about}, on Node ${recent.major}`, recent.path)
      : { name, about: `needs Node 24 or later; ${tools.INSTALL}` };
  const float16 = tools.packageVersion("@petamoriken/float16");
  const three = `${tools.packageVersion("three")}, a loop over DataUtils; it truncates`;
  return [
    entry("JS copy", "copy", "`set` on the wider array"),
    entry("**TypeScript**", "array", "ordinary arrays in and out"),
    entry("**TypeScript, resident**", "resident", "arrays in a `WebAssembly.Memory`"),
    entry("**Plain JS**", "plain", "with WebAssembly taken away"),
    entry(
      "@petamoriken/float16",
      "float16",
      `${float16}, \`set\` and \`forEach\` of its Float16Array`,
    ),
    { ...entry("three.js", "three", three), differsOn: (task) => task === "f32_to_f16" },
    entry("**Scalar**", "scalar", "a loop over `f64ToF16`"),
    entry("f16round", "f16round", "a loop over that of @petamoriken/float16"),
    onRecent("**TypeScript, new Node**", "array", "ordinary arrays"),
    onRecent("**Plain JS, new Node**", "plain", "without WebAssembly"),
    onRecent("Float16Array", "native", "a loop over the engine's own"),
  ];
}

export function pythonEntries(): Entry[] {
  const entry = (name: string, module: string, method: string): Entry => {
    const python = tools.pythonWith(module);
    if (!python) return { name, about: `needs Python with ${module}; ${tools.INSTALL}` };
    const command = (): string[] => [python.path, workerPath("arrays.py"), module];
    return { name, about: `${python.version}, ${method}`, command };
  };
  const differsOn = (task: string): boolean => task.startsWith("f64");
  return [
    entry("numpy", "numpy", "`copyto`"),
    entry("ml_dtypes", "ml_dtypes", "`copyto`; a byte for each code"),
    { ...entry("PyTorch", "torch", "`copy_` on one thread; it rounds f64 twice"), differsOn },
  ];
}
