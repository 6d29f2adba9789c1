/** The rest of generated/test, and all of it again on the project's own machines. */
import { cudaLineUp } from "../../generated/test/support/cuda.ts";
import { lineUp } from "../../generated/test/support/golden.ts";
import { sanitized } from "../../generated/test/support/machines.ts";
import { OWN_MACHINES } from "./machines.ts";

lineUp.targets = ["cuda"];
cudaLineUp.machines = [sanitized, ...OWN_MACHINES];
