import { runsAll } from "../support/extent.ts";
import { testObservations } from "../support/observed.ts";
import { vectorFiles } from "../support/shared.ts";

/** Prime, so that it keeps no step with the order of the roundings. */
const STRIDE = 11;

for (const folder of ["vectors", "p3109"]) {
  testObservations(`${runsAll ? "all" : `one in ${STRIDE}`} of ${folder}/`, () =>
    vectorFiles(folder).filter((_, at) => runsAll || at % STRIDE === 0),
  );
}
