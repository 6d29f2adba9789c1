/** The share of generated/test that `npm test` takes: one build of each header. */
import { lineUp } from "../../generated/test/support/backends.ts";
import { cudaHost } from "../../generated/test/support/machines.ts";

Object.assign(lineUp, { machines: [cudaHost], compilesForDevice: false });
