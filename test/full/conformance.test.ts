import { testObservations } from "../support/observed.ts";
import { vectorFiles } from "../support/shared.ts";

testObservations("conformance vectors", () => vectorFiles("vectors"));
testObservations("P3109 value tables", () => vectorFiles("p3109"));
