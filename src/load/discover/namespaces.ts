import { coversNamespace } from "../../model/argocd/glob.ts";
import { unique } from "../../util/group.ts";
import type { FoundApplication, FoundProject } from "./found.ts";
import type { ArgoCmData } from "./scan/settings.ts";
import { applicationNamespaces, takesOtherNamespaces } from "./scan/settings.ts";

/** The namespace that the Application itself is in, where Git says. */
export function homeOf({ object, parent }: FoundApplication): string | undefined {
  return object.metadata.namespace || parent?.object.spec.destination.namespace || undefined;
}

/** Projects live only in Argo CD's own namespace. So do Applications, unless it takes them from others too. */
export function ownNamespaceOf(
  projects: FoundProject[],
  applications: FoundApplication[],
  settings: ArgoCmData[],
): string {
  const homes = unique(applications.flatMap((found) => homeOf(found) ?? []));
  const [shared] = homes.length === 1 && !takesOtherNamespaces(settings) ? homes : [];
  return projects.map(({ object }) => object.metadata.namespace).find(Boolean) ?? shared ?? "argocd";
}

/** What shows which namespaces one Argo CD watches. */
export interface NamespaceEvidence {
  own: string;
  settings: ArgoCmData[];
  projects: FoundProject[];
  /** Those of the target branch, which is taken to work. */
  existing: FoundApplication[];
}

/** Tells whether an Application is in a namespace that nothing shows to be watched. */
export function unwatchedBy({
  own,
  settings,
  projects,
  existing,
}: NamespaceEvidence): (found: FoundApplication) => boolean {
  const homes = existing.map(homeOf);
  // A project with `sourceNamespaces` shows the intent where Argo CD's settings are not in Git.
  const patterns = applicationNamespaces(settings) ?? projects.flatMap(({ object }) => object.spec.sourceNamespaces);
  const inUse = new Set([own, ...homes, ...projects.map(({ object }) => object.metadata.namespace)]);
  return (found) => {
    const home = homeOf(found);
    if (!home || !homes.some(Boolean) || inUse.has(home)) return false;
    return !patterns.some((pattern) => coversNamespace(pattern, home));
  };
}
