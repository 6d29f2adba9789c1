import { runsAll } from "../support/extent.ts";
import { testRandomConversions } from "../support/property.ts";

testRandomConversions(1, 12);
testRandomConversions(2, runsAll ? 240 : 60);
