/** The rest of generated/test, and all of it again on the project's own machines. */
import { cudaLineUp } from "../../generated/test/support/cuda.ts";
import { lineUp } from "../../generated/test/support/golden.ts";
import { OWN_MACHINES, sanitizedX86 } from "./machines.ts";

lineUp.targets = ["cuda"];
cudaLineUp.machines = [sanitizedX86, ...OWN_MACHINES];
