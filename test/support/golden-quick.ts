/** The share of generated/test that `npm test` takes: one build of each header. */
import { cudaLineUp } from "../../generated/test/support/cuda.ts";
import { cudaHost } from "../../generated/test/support/machines.ts";

Object.assign(cudaLineUp, { machines: [cudaHost], compilesForDevice: false });
