/** The rest of generated/test, and all of it again on the project's own machines. */
import { lineUp } from "../../generated/test/support/backends.ts";
import { sanitized } from "../../generated/test/support/machines.ts";
import { OWN_MACHINES } from "./machines.ts";

Object.assign(lineUp, { targets: ["cuda"], machines: [sanitized, ...OWN_MACHINES] });
