import { testRandomConversions } from "../support/property.ts";

testRandomConversions(1, 12);
