/** CI has time for a share of the longest tests. NARROWCAST_ALL=1 runs them whole. */
export const runsAll = process.env["NARROWCAST_ALL"] === "1";
