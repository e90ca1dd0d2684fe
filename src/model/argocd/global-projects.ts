import { selects } from "./application-set.ts";
import type { AppProject } from "./project.ts";
import type { Settings } from "./settings.ts";

/** As `mergeVirtualProject` in Argo CD's `util/argo/argo.go`. */
function merged(project: AppProject, { spec: inherited }: AppProject): AppProject {
  const { spec } = project;
  const allowed = [...(spec.namespaceResourceWhitelist ?? []), ...(inherited.namespaceResourceWhitelist ?? [])];
  return {
    ...project,
    spec: {
      ...spec,
      sourceRepos: [...spec.sourceRepos, ...inherited.sourceRepos],
      destinations: [...spec.destinations, ...inherited.destinations],
      clusterResourceWhitelist: [...spec.clusterResourceWhitelist, ...inherited.clusterResourceWhitelist],
      clusterResourceBlacklist: [...spec.clusterResourceBlacklist, ...inherited.clusterResourceBlacklist],
      namespaceResourceWhitelist: allowed.length ? allowed : spec.namespaceResourceWhitelist,
      namespaceResourceBlacklist: [...spec.namespaceResourceBlacklist, ...inherited.namespaceResourceBlacklist],
      syncWindows: [...spec.syncWindows, ...inherited.syncWindows],
    },
  };
}

/** A project with all that it inherits. A global project that Git does not hold is noted as unsupported. */
export function withGlobalProjects(project: AppProject, all: AppProject[], { globalProjects }: Settings): AppProject {
  const { name, labels = {} } = project.metadata;
  let result = project;
  for (const { projectName, labelSelector } of globalProjects) {
    if (projectName === name || !selects(labelSelector, labels)) continue;
    const global = all.find(({ metadata }) => metadata.name === projectName);
    result = global
      ? merged(result, global)
      : { ...result, unsupported: [...(result.unsupported ?? []), `globalProjects: ${projectName}`] };
  }
  return result;
}
