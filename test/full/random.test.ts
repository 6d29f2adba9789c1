import { testRandomConversions } from "../support/property.ts";

testRandomConversions(2, 240);
