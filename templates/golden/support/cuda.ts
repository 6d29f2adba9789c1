/** Makes a runner of what one kind of subject does in C++. */
import { test } from "vitest";
import { describeBackend, TIMEOUT } from "./backends.ts";
import { compileForDevice } from "./builds.ts";
import { serverSource, start, type Program, type Routines } from "./jobs.ts";
import { cudaHost, nvcc, sanitized, type Machine } from "./machines.ts";
import type { Backend, Runner, Session, Suite } from "./suite.ts";

/** A vitest setup file may change it, to split or to widen a run. */
export const cudaLineUp = {
  machines: [cudaHost, sanitized] as readonly Machine[],
  compilesForDevice: true,
};

/** With `launches`, `_launch` functions take the place of those on host arrays. */
export interface CudaFeature<Subject, Opened> {
  covers?(subject: Subject, launches: boolean): boolean;
  routines(suite: Suite<Subject>, launches: boolean): Routines;
  session(program: Program, launches: boolean, machine: Machine): Opened;
  /** Uses every function in device code, or launches it. */
  deviceProgram?(suite: Suite<Subject>): string;
}

export interface CudaRunner<Subject, Opened = Session<Subject>> extends Runner<Subject> {
  on(machine: Machine): Backend<Subject, Opened>;
  testFile(suite: Suite<Subject>): void;
}

export function cudaRunner<Subject, Opened extends Session<Subject>>(
  feature: CudaFeature<Subject, Opened>,
): CudaRunner<Subject, Opened> {
  const on = (machine: Machine): Backend<Subject, Opened> => {
    const launches = machine.launches === true;
    return {
      ...machine,
      covers: (subject) => feature.covers?.(subject, launches) ?? true,
      async open(suite) {
        const program = await start(machine, suite, feature.routines(suite, launches));
        return { ...feature.session(program, launches, machine), close: program.close };
      },
    };
  };
  const forDevice = (suite: Suite<Subject>): string =>
    feature.deviceProgram?.(suite) ?? serverSource(suite, feature.routines(suite, true));
  return {
    target: "cuda",
    on,
    backends: () => cudaLineUp.machines.map(on),
    testFile(suite) {
      if (!cudaLineUp.compilesForDevice) return;
      describeBackend(nvcc, "CUDA header for the device", () => {
        test("compiles with nvcc", () => compileForDevice(suite.folder, forDevice(suite)), TIMEOUT);
      });
    },
  };
}
