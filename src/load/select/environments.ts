import { sourcesOf } from "../../model/argocd/application.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { groupBy, unique } from "../../util/group.ts";
import type { EnvironmentGuess } from "../discover/destination.ts";
import type { Candidate } from "./candidate.ts";
import { withInput } from "./candidate.ts";

function evidenceOf({ destinations }: Candidate): EnvironmentGuess["evidence"] {
  return (destinations.head ?? destinations.base)?.evidence ?? "none";
}

/** What it deploys, without the name of its environment. */
function sourceOf({ found: { base, head }, input }: Candidate): string {
  const application = (head ?? base)?.object;
  const places = application ? sourcesOf(application).map(({ chart, path }) => chart ?? path) : [];
  return places.join().replaceAll(input.environment, "");
}

/**
 * Keeps a guessed environment only if the repository shows stages: one source is deployed more than once, or most
 * Applications are named after a stage. A folder `development` beside `media` and `home` is just a category.
 */
export function withEnvironmentsMarked(candidates: Candidate[]): Candidate[] {
  const repeated = groupBy(candidates, sourceOf).filter(
    (same) => unique(same.map(({ input }) => input.environment)).length > 1,
  );
  const stages = new Set(repeated.flat().map(({ input }) => input.environment));
  const worded = candidates.filter((candidate) => ["stated", "word"].includes(evidenceOf(candidate)));
  const hasStageNames =
    worded.length * 2 >= candidates.length || worded.some(({ input }) => stages.has(input.environment));
  const hasClusters = unique(candidates.map(({ input }) => (input.head ?? input.base)?.cluster.name)).length > 1;
  return candidates.map((candidate) => {
    const { environment } = candidate.input;
    const isReal = {
      stated: true,
      word: hasStageNames || /^pro?d/.test(environment),
      cluster: hasClusters,
      variant: stages.has(environment),
      none: false,
    }[evidenceOf(candidate)];
    if (isReal && environment !== DEFAULT_INSTANCE) return candidate;
    return withInput(candidate, { environment: DEFAULT_INSTANCE, noEnvironment: true });
  });
}
