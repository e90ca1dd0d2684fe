import { UnusableInput } from "../io/errors.ts";
import { mapWithProgress } from "../io/progress.ts";
import { applicationId } from "../model/ids.ts";
import type { Assumption } from "../model/inputs/assumption.ts";
import type { ApplicationInput } from "../model/inputs/inputs.ts";
import type { DeclaringSource, UncheckedCause } from "../model/unchecked.ts";
import { uniqueBy } from "../util/group.ts";
import { keyOf } from "../util/hash.ts";
import { nearest } from "../util/nearest.ts";
import { discover } from "./discover/discoverer.ts";
import type { ClusterEntry } from "./discover/scan/clusters.ts";
import { isGuessedRoot, whySkipped } from "./discover/skipped.ts";
import { assumptionsAbout } from "./inspect/assumptions.ts";
import { usesThisRepository } from "./ledger/claims.ts";
import { guessAllApplications } from "./ledger/guesses.ts";
import { aliasHint, relatedRepositories } from "./open/identity.ts";
import { withRepository } from "./open/open.ts";
import type { LoadRequest } from "./open/request.ts";
import type { Candidate } from "./select/candidate.ts";
import { listCandidates } from "./select/candidates.ts";
import { CapabilityRenderer } from "./select/capabilities.ts";
import { renderPair, withHeadRender } from "./select/render-pairs.ts";

/** What one commit declares. */
export interface Survey {
  url: string;
  argocdVersion?: string;
  /** Only `head` is set, and its render is `renders.head`. */
  applications: ApplicationInput[];
  /** Where discovery could not go on, and why. */
  skipped: { source: DeclaringSource; cause: UncheckedCause }[];
  /** The clusters that ApplicationSets select, where neither Git nor configuration describes any. */
  unknownClusters: (Pick<ClusterEntry, "instance" | "labels" | "annotations"> & { names: string[] })[];
  /** Where no Application here uses this repository: the repositories of the same owner that its files name. */
  relatedRepositories: string[];
  assumptions: Assumption[];
}

function chooseByName(candidates: Candidate[], names: readonly string[]): Candidate[] {
  const isCalled = ({ input }: Candidate, name: string): boolean =>
    name === input.name || name === applicationId(input);
  const unknown = names.find((name) => !candidates.some((candidate) => isCalled(candidate, name)));
  if (unknown === undefined) return candidates.filter((candidate) => names.some((name) => isCalled(candidate, name)));
  const guess = nearest(
    unknown,
    candidates.map(({ input }) => input.name),
  );
  throw new UnusableInput(
    `there is no Application "${unknown}". ${guess ? `Did you mean "${guess}"?` : "syncplan doctor lists them."}`,
  );
}

/** Finds every Application at `request.head`, and renders those in `names`, or all if there are none. */
export function survey(request: LoadRequest, names: readonly string[] = []): Promise<Survey> {
  return surveyChosen(request, (candidates) =>
    names.length ? chooseByName(candidates, names) : candidates.filter(isLikelyReal),
  );
}

/** A set that matches none of the known clusters may well have no Applications. */
function isLikelyReal({ found }: Candidate): boolean {
  return found.head?.standIn !== "no-match";
}

export function surveyChosen(request: LoadRequest, choose: (candidates: Candidate[]) => Candidate[]): Promise<Survey> {
  return withRepository(request, "commit", async (opened) => {
    const { repos } = opened;
    request.onProgress?.({ message: "Finding Applications" });
    const { discovery, renderer } = await discover(opened, request.known);
    const isUsed = usesThisRepository(discovery);
    const { candidates } = listCandidates(discovery, await guessAllApplications(discovery));
    const chosen = choose(candidates);
    const capabilities = new CapabilityRenderer(candidates, renderer);
    const renderHead = async (candidate: Candidate): Promise<Candidate> =>
      withHeadRender(candidate, await renderPair(candidate, "head", "head", renderer));
    const rendered = await mapWithProgress(chosen, "Rendering", request, (one) => capabilities.render(one, renderHead));
    const unresolved = discovery.unresolved.head
      .filter(({ isApplication }) => !isApplication)
      .map((one) => ({ source: one.source, cause: whySkipped(one, isGuessedRoot(one)) }));
    return {
      url: repos.subject.url,
      argocdVersion: discovery.contexts.head.versions.of({ path: "" }).version,
      applications: rendered.map(({ input }) => ({ ...input, base: undefined })),
      skipped: [...uniqueBy(unresolved, keyOf), ...discovery.unread],
      unknownClusters: discovery.roots.head
        .flatMap(({ sets }) => sets)
        .flatMap(({ standIns, clusterNames }) => standIns.map((cluster) => ({ ...cluster, names: clusterNames }))),
      relatedRepositories: isUsed ? [] : await relatedRepositories(repos),
      assumptions: [...opened.assumptions, ...(isUsed ? [] : await aliasHint(repos)), ...assumptionsAbout(chosen)],
    };
  });
}

/** An Application, and the files that make it what it is. */
export interface ListedApplication {
  name: string;
  instance: string;
  environment: string;
  paths: string[];
}

/** Finds every Application at `request.head`, and renders none. */
export async function listApplications(request: LoadRequest): Promise<ListedApplication[]> {
  let listed: ListedApplication[] = [];
  await surveyChosen(request, (candidates) => {
    listed = candidates.flatMap(({ found: { head }, input: { name, instance, environment } }) =>
      head && head.assumedFor === undefined
        ? { name, instance, environment, paths: [...head.reads.paths, ...(head.origin ? [head.origin.path] : [])] }
        : [],
    );
    return [];
  });
  return listed;
}
