import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { equal, type Json } from "../../model/json.ts";
import { getOrCreate } from "../../util/group.ts";
import { isWithin, lineageOf, nameOf } from "../../util/paths.ts";
import type { FoundApplication, Provenance } from "./found.ts";
import { IN_CLUSTER } from "./scan/clusters.ts";

/** Names the Argo CD that an object belongs to. */
export type InstanceNamer = (provenance: Provenance) => string;

/** The cluster that its manifest is applied to, where that is not Argo CD's own. */
function hostOf({ parent }: Provenance): string | undefined {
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
 * The topmost part of its root's path that the rival's lacks. None for a deployed Application whose rival is a loose
 * file.
 */
function ownPart(one: FoundApplication, rival: FoundApplication): string[] {
  const own = lineageOf(one.root.file).filter((part) => !isWithin(rival.root.file, part));
  return one.parent && !rival.parent ? [] : own.slice(-1);
}

/** The Application and its set, each under the name that one Argo CD allows only once. */
function declarationsOf({ object, set, setSpec }: FoundApplication): { name: string; manifest: Json }[] {
  const { name, namespace = "argocd" } = object.metadata;
  const ofSet = set && setSpec ? [{ name: `ApplicationSet ${namespace} ${set.name}`, manifest: setSpec }] : [];
  return [{ name: `Application ${namespace} ${name}`, manifest: object as Json }, ...ofSet];
}

/**
 * Two different Applications or sets of one name must be in two instances of Argo CD. Each is then named after the
 * folder, the file or the cluster that tells them apart. Both sides are named together, so that no name changes
 * between them.
 */
export function instanceNamer(sides: FoundApplication[][]): InstanceNamer {
  const paths = new Set<string>();
  const hosts = new Set<string | undefined>();
  for (const applications of sides) {
    const byName = new Map<string, { found: FoundApplication; manifest: Json }[]>();
    for (const found of applications) {
      for (const { name, manifest } of declarationsOf(found)) {
        const key = [found.root.instance, Boolean(found.root.external), name].join(" ");
        const rivals = getOrCreate(byName, key, () => []);
        // All the Applications of one set share its manifest.
        if (
          rivals.some(
            (rival) =>
              rival.manifest === manifest && rival.found.root === found.root && rival.found.parent === found.parent,
          )
        )
          continue;
        for (const { found: other } of rivals.filter((rival) => !equal(rival.manifest, manifest))) {
          if (hostOf(found) !== hostOf(other)) hosts.add(hostOf(found)).add(hostOf(other));
          else for (const path of [...ownPart(found, other), ...ownPart(other, found)]) paths.add(path);
        }
        rivals.push({ found, manifest });
      }
    }
  }
  const short = (path: string): string => nameOf(path).replace(/\.(ya?ml|json)$/, "");
  const deepestFirst = [...paths].sort((a, b) => b.length - a.length);
  return (provenance) => {
    const host = hosts.size ? hostOf(provenance) : undefined;
    if (host && hosts.has(host)) return host;
    const path = provenance.root.instance ? undefined : deepestFirst.find((one) => isWithin(provenance.root.file, one));
    if (!path) return provenance.root.instance ?? DEFAULT_INSTANCE;
    return deepestFirst.some((other) => other !== path && short(other) === short(path)) ? path : short(path);
  };
}
