import { UnusableInput } from "../io/errors.ts";
import { applicationId } from "../model/ids.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Problem } from "../model/inputs/problem.ts";
import { unique } from "../util/group.ts";
import { discover } from "./discover/discoverer.ts";
import { assumptionsAbout } from "./inspect/assumptions.ts";
import { changedYamlFiles } from "./inspect/changed-files.ts";
import { coercedValues } from "./inspect/coerced-values.ts";
import { failingHealthScripts } from "./inspect/health-scripts.ts";
import { droppedValues } from "./inspect/helm-values/dropped-values.ts";
import { HelmReleases } from "./inspect/helm-values/layers.ts";
import { unusedValues } from "./inspect/helm-values/unused-values.ts";
import { pluginProblems } from "./inspect/plugins.ts";
import { readPolicyFiles } from "./inspect/policy-files.ts";
import { promotedVersions } from "./inspect/promotion/promoted.ts";
import { repeatedKeys } from "./inspect/repeated-keys.ts";
import { encryptedChanges } from "./inspect/sops.ts";
import { undeployedManifests } from "./inspect/undeployed.ts";
import { unmatchedEntries } from "./inspect/unmatched-entries.ts";
import { withUnpinnedRenders } from "./inspect/unpinned.ts";
import { ChartUpgrades } from "./inspect/upgrades/chart-upgrades.ts";
import { HeldImages } from "./inspect/upgrades/held-images.ts";
import { accountForPaths } from "./ledger/accounts.ts";
import { claimPaths } from "./ledger/claims.ts";
import { guessApplications } from "./ledger/guesses.ts";
import { weighFoundApplications } from "./ledger/only-found.ts";
import type { Opened } from "./open/open.ts";
import { withRepository } from "./open/open.ts";
import type { Repos } from "./open/repos.ts";
import type { LoadRequest } from "./open/request.ts";
import { markAffected } from "./select/affected.ts";
import type { Candidate } from "./select/candidate.ts";
import { withInput } from "./select/candidate.ts";
import { listCandidates } from "./select/candidates.ts";
import { apiProblems } from "./select/capabilities.ts";
import { withRetirement, withUnseenProjects } from "./select/instance-changes.ts";
import type { RenderAt } from "./select/last-rendered.ts";
import { withLastRendered } from "./select/last-rendered.ts";
import { changedPlugins } from "./select/plugins.ts";
import { renderAffected, renderNeighbours } from "./select/select.ts";
import { surveyChosen } from "./survey.ts";

export { CONFIG_FILES } from "./open/config.ts";
export type { LoadRequest } from "./open/request.ts";

type Contents = Omit<Inputs, "repository" | "commits" | "changedPaths" | "now" | "config">;

/** Two commits → all that `predict` may know. With live access, that includes what Argo CD holds. Throws `UnusableInput`. */
export async function load(request: LoadRequest): Promise<Inputs> {
  if (!request.runtime.live.servers.length) return loadFromGit(request);
  // The HTTP client takes a while to load, and most plans need none.
  const { withArgoCds } = await import("./live/live.ts");
  return withArgoCds(request, (live) =>
    withRepository(request, "change", async (opened) => {
      const inputs = await buildInputs(opened, { ...request, known: live.known });
      return live.attach(inputs, opened.repos);
    }),
  );
}

/** As `load`, without asking Argo CD. */
export function loadFromGit(request: LoadRequest): Promise<Inputs> {
  return withRepository(request, "change", (opened) => buildInputs(opened, request));
}

async function buildInputs(opened: Opened, request: LoadRequest): Promise<Inputs> {
  const { repos, commits, conflicts } = opened;
  const { url, targetBranch } = repos.subject;
  return {
    repository: { url, targetBranch },
    commits,
    changedPaths: [...repos.changes.paths],
    now: new Date().toISOString(),
    config: repos.config,
    ...(conflicts.length ? conflicted(conflicts, targetBranch) : await followChange(opened, request)),
  };
}

function conflicted(paths: string[], targetBranch: string): Contents {
  const problem: Problem = {
    kind: "merge-conflict",
    targetBranch,
    paths,
    location: { path: paths[0] ?? "" },
  };
  return { instances: [], applications: [], paths: [], problems: [problem], assumptions: [] };
}

function historyOf(request: LoadRequest, { subject }: Repos): RenderAt {
  const { targetBranch, defaultBranch } = subject;
  const earlier = {
    ...request,
    edited: undefined,
    targetBranch,
    defaultBranch,
    onConfig: undefined,
    onProgress: undefined,
  };
  return async (head, ids) => {
    const choose = (candidates: Candidate[]): Candidate[] =>
      candidates.filter(({ input }) => ids.has(applicationId(input)));
    const found = await surveyChosen({ ...earlier, head }, choose).catch((error) =>
      error instanceof UnusableInput ? undefined : Promise.reject(error),
    );
    // If an Application is missing and a source was skipped, it may lie behind that source, so the result is unknown.
    return found && (found.applications.length === ids.size || !found.skipped.length) ? found.applications : undefined;
  };
}

async function followChange(opened: Opened, request: LoadRequest): Promise<Contents> {
  const { repos } = opened;
  const { only } = request;
  request.onProgress?.({ message: "Finding Applications" });
  const { discovery, renderer } = await discover(opened, request.known);
  const claims = await claimPaths(discovery);
  const { candidates, instances } = listCandidates(discovery, await guessApplications(discovery, claims));
  const editedPlugins = changedPlugins(discovery);

  const marked = markAffected(candidates, instances, editedPlugins, repos).map((candidate) =>
    only && !only.has(candidate.input.name) ? withInput(candidate, { selection: "untouched" }) : candidate,
  );
  const rendered = await renderAffected(marked, claims.unclaimed, editedPlugins, renderer, request);
  const weighed = weighFoundApplications(rendered, claims, discovery);
  const compared = only
    ? weighed.candidates
    : await withLastRendered(weighed.candidates, repos, historyOf(request, repos));
  const outsiders = listCandidates({ ...discovery, applications: discovery.outsiders }, []).candidates.filter(
    ({ input }) => instances.some(({ name }) => name === input.instance),
  );
  const { candidates: reached, ...neighbours } = await renderNeighbours([...compared, ...outsiders], renderer, request);
  const all = reached.filter(({ input }, index) => index < compared.length || input.selection !== "untouched");
  const isConfigInvalid = opened.assumptions.some(({ kind }) => kind === "config-mended");
  const accounts = await accountForPaths(discovery, claims, all, isConfigInvalid);

  const { promoted, consulted } = await promotedVersions(only ? [] : all, renderer, historyOf(request, repos));

  const pathsReadBy = (readers: Candidate[]): string[] =>
    unique(
      readers
        .flatMap(({ found }) => [found.base, found.head])
        .flatMap((found) => [...(found?.reads.paths ?? []), ...(found?.reads.pinned ?? [])]),
    );
  request.onReads?.(pathsReadBy(all.filter(({ input }) => input.selection !== "untouched")), pathsReadBy(consulted));

  const affected = all.filter(({ input }) => input.selection === "affected");
  const releases = new HelmReleases(renderer);
  const upgrades = new ChartUpgrades(releases);
  const held = new HeldImages(releases, repos.subject.trees.head.files);
  const applications = await Promise.all(
    (await withUnpinnedRenders(all, renderer)).map(async (candidate) => {
      if (candidate.input.selection !== "affected") return candidate.input;
      const [chartUpgrades, heldImages] = [await upgrades.of(candidate), await held.of(candidate)];
      return {
        ...candidate.input,
        ...(chartUpgrades.length > 0 && { chartUpgrades }),
        ...(heldImages.length > 0 && { heldImages }),
      };
    }),
  );
  const changedFiles = changedYamlFiles(affected, repos);
  const policies = await readPolicyFiles(repos, request);
  return {
    instances: instances.map((instance) => withRetirement(withUnseenProjects(instance, affected), all)),
    applications,
    promoted,
    paths: accounts.paths,
    ...policies,
    problems: [
      ...opened.problems,
      ...neighbours.problems,
      ...apiProblems(affected),
      ...policies.problems,
      ...(await unusedValues(affected, releases, renderer)),
      ...(await Promise.all(affected.map((candidate) => droppedValues(candidate, releases, renderer)))).flat(),
      ...(await encryptedChanges(affected, repos)),
      ...(await coercedValues(changedFiles)),
      ...(await repeatedKeys(changedFiles)),
      ...(await unmatchedEntries(changedFiles, repos)),
      ...(await failingHealthScripts(instances, repos)),
      ...(await undeployedManifests(accounts.paths, all, repos)),
      ...accounts.problems,
      ...pluginProblems(editedPlugins, all),
    ],
    assumptions: [
      ...opened.assumptions,
      ...neighbours.assumptions,
      ...policies.assumptions,
      ...assumptionsAbout(affected),
      ...weighed.assumptions,
      ...accounts.assumptions,
    ],
  };
}
