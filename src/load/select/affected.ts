import { sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Instance } from "../../model/inputs/inputs.ts";
import type { FoundApplication } from "../discover/found.ts";
import { sameApplication } from "../discover/instances.ts";
import type { Repos } from "../open/repos.ts";
import { isGitSource } from "../render/sources.ts";
import type { Candidate } from "./candidate.ts";
import { withInput } from "./candidate.ts";
import type { InstanceChanges } from "./instance-changes.ts";
import { instanceChanges } from "./instance-changes.ts";
import { newOutOfBoundsLink } from "./out-of-bounds.ts";
import { pluginsUsedBy } from "./plugins.ts";

/** The type of a source in another repository is not known until it is fetched. */
function mayUseKustomize({ reads, object }: FoundApplication, { repositories }: Repos): boolean {
  const isUnknown = (source: Source): boolean =>
    isGitSource(source) && !source.helm && !source.plugin && !repositories.isOwn(source.repoURL);
  return reads.types.some(({ type }) => type === "kustomize") || sourcesOf(object).some(isUnknown);
}

function effectOfInstance(
  changed: InstanceChanges | undefined,
  found: FoundApplication,
  repos: Repos,
): "changes" | "permits-more" | undefined {
  if (!changed || found.assumedFor !== undefined) return undefined;
  if (changed.general || (changed.kustomize && mayUseKustomize(found, repos))) return "changes";
  const { project } = found.object.spec;
  if (!changed.projects.has(project)) return undefined;
  return changed.widened.has(project) ? "permits-more" : "changes";
}

/** A source that writes the commit into its output changes with every commit. */
function readsCommit({ object }: FoundApplication, { repositories }: Repos): boolean {
  return sourcesOf(object).some(
    (source) =>
      repositories.moves(source.repoURL, source.targetRevision) &&
      JSON.stringify(source).includes("ARGOCD_APP_REVISION"),
  );
}

/** Marks each Application that the change affects, or would affect if it were not pinned. Nothing is rendered. */
export function markAffected(
  candidates: Candidate[],
  instances: Instance[],
  editedPlugins: ReadonlyMap<string, string>,
  repos: Repos,
): Candidate[] {
  const { changes } = repos;
  const byInstance = new Map(instances.map((instance) => [instance.name, instanceChanges(instance)]));
  return candidates.map((candidate) => {
    const { found, input } = candidate;
    const { base, head } = found;
    const link = newOutOfBoundsLink(candidate, repos);
    const read = changes.within(base?.reads.paths, head?.reads.paths, link ? [link] : []);
    const isEdited =
      !base ||
      !head ||
      read.length > 0 ||
      !sameApplication(base, head) ||
      input.base?.set?.rollout?.step !== input.head?.set?.rollout?.step ||
      JSON.stringify(input.base?.cluster) !== JSON.stringify(input.head?.cluster) ||
      (changes.paths.length > 0 && readsCommit(head, repos)) ||
      (editedPlugins.size > 0 && pluginsUsedBy(candidate).some((name) => editedPlugins.has(name)));
    const affected = (): Candidate => withInput(candidate, { selection: "affected", changedPaths: read });
    if (isEdited) return affected();
    const effect = effectOfInstance(byInstance.get(found.instance), head, repos);
    if (effect) return { ...affected(), onlyGainsPermissions: effect === "permits-more" };
    const pinned = changes.within(base.reads.pinned, head.reads.pinned);
    return pinned.length ? withInput(candidate, { selection: "pinned", changedPaths: pinned }) : candidate;
  });
}
