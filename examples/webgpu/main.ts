/** Runs matvec.ts in Node. In a browser, the device comes from `navigator.gpu`. */
import { gpuDevice } from "../../generated/test/support/gpu.ts";
import { agreesOn } from "./matvec.ts";

const agrees = await agreesOn(await gpuDevice());
console.log(`WebGPU: ${agrees ? "agrees with" : "differs from"} the bulk converter`);
process.exit(agrees ? 0 : 1);
