import type { AppProject } from "../../model/argocd/project.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import type { Instance } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { Json } from "../../model/json.ts";
import { equal } from "../../model/json.ts";
import type { Candidate } from "./candidate.ts";

const same = (a: unknown, b: unknown): boolean => equal(a as Json, b as Json);

/** What the change does to one Argo CD's settings and projects. */
export interface InstanceChanges {
  /** A setting that bears on every Application. */
  general: boolean;
  kustomize: boolean;
  projects: Set<string>;
  /** Those of them that only permit more than before. */
  widened: Set<string>;
}

const PERMISSIONS = [
  "sourceRepos",
  "destinations",
  "clusterResourceWhitelist",
  "namespaceResourceWhitelist",
  "sourceNamespaces",
] as const;

/** Also true where nothing changes. */
export function onlyPermitsMore(
  before: AppProject["spec"] | undefined,
  after: AppProject["spec"] | undefined,
): boolean {
  if (!before || !after) return false;
  const others = (spec: AppProject["spec"]): unknown => ({
    ...spec,
    ...Object.fromEntries(PERMISSIONS.map((field) => [field, undefined])),
  });
  const grows = (field: (typeof PERMISSIONS)[number]): boolean => {
    const old = new Set(before[field]?.map((entry) => JSON.stringify(entry)));
    const now = new Set(after[field]?.map((entry) => JSON.stringify(entry)));
    // An entry that starts with ! denies, and a list that is absent permits everything.
    const denies = [...now].some((entry) => !old.has(entry) && entry.includes('"!'));
    return !denies && [...old].every((entry) => now.has(entry)) && !before[field] === !after[field];
  };
  return same(others(before), others(after)) && PERMISSIONS.every(grows);
}

export function instanceChanges({ settings, projects }: Instance): InstanceChanges {
  const specOf = ({ spec, unsupported }: AppProject): AppProject["spec"] => ({ ...spec, ...{ unsupported } });
  const specs = eachSide((side) => new Map(projects[side].map(({ object }) => [object.metadata.name, specOf(object)])));
  const names = [...specs.base.keys(), ...specs.head.keys()];
  // Blank out the settings that affect only some Applications. Those are found by their tool, set or project.
  const narrow = { kustomizeBuildOptions: "", applicationSetPolicy: "", progressiveSyncs: "", globalProjects: "" };
  const general = eachSide((side) => ({
    ...settings[side],
    ...narrow,
    // An edited script is run by itself.
    healthScripts: settings[side].healthScripts.map(({ groupKind }) => groupKind),
  }));
  return {
    general: !same(general.base, general.head),
    kustomize: settings.base.kustomizeBuildOptions !== settings.head.kustomizeBuildOptions,
    projects: new Set(names.filter((name) => !same(specs.base.get(name), specs.head.get(name)))),
    widened: new Set(names.filter((name) => onlyPermitsMore(specs.base.get(name), specs.head.get(name)))),
  };
}

/**
 * Keeps the projects that seem to be gone if an Application could not be rendered, since they may have moved into it.
 */
export function withUnseenProjects(instance: Instance, affected: Candidate[]): Instance {
  const isUnseen = ({ input }: Candidate): boolean =>
    input.instance === instance.name && input.head?.renders.head?.status === "unchecked";
  if (!affected.some(isUnseen)) return instance;
  const { base, head } = instance.projects;
  const kept = new Set(head.map(({ object }) => object.metadata.name));
  return {
    ...instance,
    projects: { base, head: [...head, ...base.filter(({ object }) => !kept.has(object.metadata.name))] },
  };
}

/** Marks an instance that has no Applications left, as when its root's values file is removed. */
export function withRetirement(instance: Instance, candidates: Candidate[]): Instance {
  const remains = candidates.some(({ input }) => input.instance === instance.name && input.head);
  return remains || instance.name === DEFAULT_INSTANCE ? instance : { ...instance, isRetired: true };
}
