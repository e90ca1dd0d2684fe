import { sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Instance } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { Json } from "../../model/json.ts";
import { equal } from "../../model/json.ts";
import type { FoundApplication } from "../discover/found.ts";
import { sameApplication } from "../discover/instances.ts";
import type { Repos } from "../open/repos.ts";
import { isGitSource } from "../render/sources.ts";
import type { Candidate } from "./candidates.ts";
import { withInput } from "./candidates.ts";
import { pluginsUsedBy } from "./plugins.ts";

const same = (a: unknown, b: unknown): boolean => equal(a as Json, b as Json);

/** What the change does to one Argo CD's settings and projects. */
interface InstanceChanges {
  /** A setting that bears on every Application. */
  general: boolean;
  kustomize: boolean;
  projects: Set<string>;
}

function instanceChanges({ settings, projects }: Instance): InstanceChanges {
  const specs = eachSide((side) => new Map(projects[side].map(({ object }) => [object.metadata.name, object.spec])));
  const names = [...specs.base.keys(), ...specs.head.keys()];
  const general = eachSide((side) => ({ ...settings[side], kustomizeBuildOptions: "", applicationSetPolicy: "" }));
  return {
    general: !same(general.base, general.head),
    kustomize: settings.base.kustomizeBuildOptions !== settings.head.kustomizeBuildOptions,
    projects: new Set(names.filter((name) => !same(specs.base.get(name), specs.head.get(name)))),
  };
}

/** The type of a source in another repository is not known until it is fetched. */
function mayUseKustomize({ reads, object }: FoundApplication, { repositories }: Repos): boolean {
  const isUnknown = (source: Source): boolean =>
    isGitSource(source) && !source.helm && !source.plugin && !repositories.isOwn(source.repoURL);
  return reads.types.some(({ type }) => type === "kustomize") || sourcesOf(object).some(isUnknown);
}

function isReachedBy(changed: InstanceChanges | undefined, found: FoundApplication, repos: Repos): boolean {
  if (!changed || found.assumedFor !== undefined) return false;
  return (
    changed.general ||
    changed.projects.has(found.object.spec.project) ||
    (changed.kustomize && mayUseKustomize(found, repos))
  );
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
    const read = changes.within(base?.reads.paths, head?.reads.paths);
    const isAffected =
      !base ||
      !head ||
      read.length > 0 ||
      !sameApplication(base, head) ||
      !same(input.base?.cluster, input.head?.cluster) ||
      (changes.paths.length > 0 && readsCommit(head, repos)) ||
      isReachedBy(byInstance.get(found.instance), head, repos) ||
      (editedPlugins.size > 0 && pluginsUsedBy(candidate).some((name) => editedPlugins.has(name)));
    if (isAffected) return withInput(candidate, { selection: "affected", changedPaths: read });
    const pinned = changes.within(base.reads.pinned, head.reads.pinned);
    return pinned.length ? withInput(candidate, { selection: "pinned", changedPaths: pinned }) : candidate;
  });
}
