import { sourcesOf } from "../../model/argocd/application.ts";
import { coversNamespace, matchesGlob } from "../../model/argocd/glob.ts";
import type { AppProject } from "../../model/argocd/project.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import type { ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Ref } from "../../model/kube/ref.ts";

export interface Denial {
  what: "project" | "source" | "destination" | "kind" | "namespace" | "source namespace";
  subject: string;
}

const isDeny = (pattern: string): boolean => pattern.startsWith("!");

function matches(pattern: string, value: string, separated = false): boolean {
  return isDeny(pattern) ? !matchesGlob(pattern.slice(1), value, separated) : matchesGlob(pattern, value, separated);
}

/** As `NormalizeGitURL` in Argo CD's `util/git/git.go`. Unlike ours, it tells SSH from HTTPS. */
function normalizeUrl(url: string): string {
  const lower = url
    .trim()
    .toLowerCase()
    .replace(/\.git$/, "");
  return /^[^/@]+@[^/:]+:/.test(lower) ? lower.replace(":", "/") : lower.replace(/^ssh:\/\//, "");
}

function permitsSource({ spec }: AppProject, url: string): boolean {
  const matched = (pattern: string): boolean =>
    matches(isDeny(pattern) ? `!${normalizeUrl(pattern.slice(1))}` : normalizeUrl(pattern), normalizeUrl(url), true);
  return spec.sourceRepos.some(matched) && spec.sourceRepos.filter(isDeny).every(matched);
}

function permitsDestination({ spec }: AppProject, { cluster, object }: ApplicationVersion, namespace: string): boolean {
  // Without the cluster's Secret, we know only its name or its server, whichever the Application gives.
  const isHalfKnown =
    !cluster.server || cluster.server.endsWith(cluster.name) || cluster.server.includes(`//${cluster.name}`);
  let isPermitted = false;
  for (const item of spec.destinations) {
    const name = item.name !== "" && matches(item.name, cluster.name);
    const server = item.server !== "" && matches(item.server, cluster.server);
    const unknowable = isHalfKnown && (object.spec.destination.server ? !item.server : !item.name);
    const inNamespace = matches(item.namespace, namespace);
    if ((name || server || unknowable) && inNamespace) isPermitted = true;
    else if ((!name && isDeny(item.name)) || (!server && isDeny(item.server) && inNamespace)) return false;
    else if (!inNamespace && isDeny(item.namespace) && server) return false;
  }
  return isPermitted;
}

function permitsKind({ spec }: AppProject, { group, kind, name, namespace }: Ref): boolean {
  const isListed = (items: AppProject["spec"]["clusterResourceWhitelist"]): boolean =>
    items.some(
      (item) =>
        matchesGlob(item.group, group) && matchesGlob(item.kind, kind) && (!item.name || matchesGlob(item.name, name)),
    );
  if (!namespace) return isListed(spec.clusterResourceWhitelist) && !isListed(spec.clusterResourceBlacklist);
  const allowed = spec.namespaceResourceWhitelist;
  return (!allowed || isListed(allowed)) && !isListed(spec.namespaceResourceBlacklist);
}

/** What keeps Argo CD from even comparing the Application. */
export function applicationDenials(project: AppProject, version: ApplicationVersion, settings: Settings): Denial[] {
  const { namespace } = version.object.spec.destination;
  const sources = sourcesOf(version.object).filter(({ repoURL }) => !permitsSource(project, repoURL));
  const denials = sources.map(
    ({ repoURL }): Denial => ({ what: "source", subject: repoURL.replace(/\/\/[^/]*@/, "//") }),
  );
  if (!permitsDestination(project, version, namespace))
    denials.push({ what: "destination", subject: `${version.cluster.name}/${namespace}` });
  // A project lives in Argo CD's own namespace, from which every Application may use it.
  const home = version.object.metadata.namespace;
  const isElsewhere =
    settings.takesOtherNamespaces && project.metadata.namespace && home !== project.metadata.namespace;
  if (home && isElsewhere && !project.spec.sourceNamespaces.some((pattern) => coversNamespace(pattern, home)))
    denials.push({ what: "source namespace", subject: home });
  return denials;
}

export function resourceDenial(project: AppProject, version: ApplicationVersion, ref: Ref): Denial | undefined {
  if (!permitsKind(project, ref)) return { what: "kind", subject: ref.kind };
  const isElsewhere = ref.namespace && !permitsDestination(project, version, ref.namespace);
  return isElsewhere ? { what: "namespace", subject: ref.namespace } : undefined;
}
