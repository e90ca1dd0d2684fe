import { equal, type Json } from "../../model/json.ts";
import { isWithin, lineageOf, nameOf } from "../../util/paths.ts";
import { IN_CLUSTER } from "./clusters.ts";
import type { FoundApplication, Trail } from "./found.ts";
import { DEFAULT_INSTANCE } from "./placement.ts";

/** The cluster that its manifest is applied to, where that is not Argo CD's own. */
function hostOf({ parent }: Trail): string | undefined {
  if (!parent) return undefined;
  const { name, server } = parent.object.spec.destination;
  const host = name ?? server;
  return !host || host === IN_CLUSTER.name || host === IN_CLUSTER.server
    ? hostOf(parent)
    : host.replace(/^https?:\/\//, "");
}

export function sameApplication(a: FoundApplication, b: FoundApplication): boolean {
  return a.object === b.object || equal(a.object as Json, b.object as Json);
}

/**
 * Two different Applications of one name must be in two instances of Argo CD. Each is then named after the folder, the
 * file or the cluster that tells them apart. Both sides are weighed together, so that no name changes between them.
 */
export function instanceNamer(sides: FoundApplication[][]): (trail: Trail) => string {
  const [paths, hosts] = [new Set<string>(), new Set<string | undefined>()];
  for (const applications of sides) {
    const byName = new Map<string, FoundApplication[]>();
    for (const found of applications) {
      const { name, namespace = "argocd" } = found.object.metadata;
      const key = [found.root.instance, Boolean(found.root.elsewhere), namespace, name].join(" ");
      const rivals = byName.get(key) ?? [];
      for (const other of rivals.filter((rival) => !sameApplication(rival, found))) {
        const [a, b] = [lineageOf(found.root.file), lineageOf(other.root.file)];
        if (hostOf(found) !== hostOf(other)) hosts.add(hostOf(found)).add(hostOf(other));
        else
          for (const path of [a.findLast((one) => !b.includes(one)), b.findLast((one) => !a.includes(one))])
            if (path) paths.add(path);
      }
      byName.set(key, [...rivals, found]);
    }
  }
  const short = (path: string): string => nameOf(path).replace(/\.(ya?ml|json)$/, "");
  const deepestFirst = [...paths].sort((a, b) => b.length - a.length);
  return (trail) => {
    const host = hosts.size ? hostOf(trail) : undefined;
    if (host && hosts.has(host)) return host;
    const path = trail.root.instance ? undefined : deepestFirst.find((one) => isWithin(trail.root.file, one));
    if (!path) return trail.root.instance ?? DEFAULT_INSTANCE;
    return deepestFirst.some((other) => other !== path && short(other) === short(path)) ? path : short(path);
  };
}
