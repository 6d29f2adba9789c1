// The tables of docs/compatibility.md, against recorded answers and against the libraries themselves.
import { describe, expect, test } from "vitest";
import { describeBackend } from "../../templates/golden/support/backends.ts";
import {
  compare,
  LIBRARIES,
  recordedAnswers,
  unfoundedRows,
  unlistedDifferences,
} from "../conformance/compatibility.ts";
import { liveAnswers, liveLibraries } from "../conformance/live.ts";
import { hasSharedData } from "../support/shared.ts";

const LIVE = ["CUDA", "CUTLASS"];

function expectMatch(answers) {
  expect(answers.length).toBeGreaterThan(0);
  expect(unlistedDifferences(answers)).toEqual([]);
}

describe.for(Object.keys(LIBRARIES))("%s", (heading) => {
  const recorded = () => compare(heading, recordedAnswers());
  const live = async () => (LIVE.includes(heading) ? compare(heading, await liveAnswers()) : []);

  test.runIf(hasSharedData)("the options give its recorded bits, except where the table says", () =>
    expectMatch(recorded()),
  );

  describeBackend(LIVE.includes(heading) ? liveLibraries : { name: "js" }, "its table", () => {
    if (LIVE.includes(heading))
      test("gives the bits of its own headers", async () => expectMatch(await live()));

    test.runIf(hasSharedData)("has only rows, and differences, that were observed", async () => {
      expect(unfoundedRows(heading, [...recorded(), ...(await live())])).toEqual([]);
    });
  });
});
