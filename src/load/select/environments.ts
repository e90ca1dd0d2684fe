import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { unique } from "../../util/group.ts";
import type { Candidate } from "./candidate.ts";

/**
 * Marks the Applications that are in no environment. One hint that only a few of them share is no environment either:
 * a folder `development` beside `media` and `home` is a category.
 */
export function withEnvironmentsMarked(candidates: Candidate[]): Candidate[] {
  const evidenceOf = ({ destinations }: Candidate) => (destinations.head ?? destinations.base)?.evidence ?? "none";
  const named = candidates.filter((candidate) => evidenceOf(candidate) !== "none");
  const trustsHints =
    unique(named.map(({ input }) => input.environment)).length > 1 || named.length * 2 >= candidates.length;
  return candidates.map((candidate) => {
    const evidence = evidenceOf(candidate);
    const isReal = evidence === "stated" || (evidence === "hinted" && trustsHints);
    if (isReal && candidate.input.environment !== DEFAULT_INSTANCE) return candidate;
    return { ...candidate, input: { ...candidate.input, noEnvironment: true } };
  });
}
