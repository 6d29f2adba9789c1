import { testObservations } from "../support/observed.ts";
import { reportedFaults, vectorFiles } from "../support/shared.ts";

testObservations("faults reported in other libraries", reportedFaults);
testObservations("stochastic vectors", () => vectorFiles("stochastic"));
