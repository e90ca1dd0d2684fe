import type { LoadError } from "../../io/errors.ts";
import { attempt, NotChecked, Refused } from "../../io/errors.ts";
import { applicationSetSchema } from "../../model/argocd/application-set.ts";
import type { JsonObject } from "../../model/json.ts";
import { parseObject } from "../render/core/parse.ts";
import type { DiscoveryContext } from "./context.ts";
import type { FoundApplication, Provenance } from "./found.ts";
import type { ClusterEntry } from "./scan/clusters.ts";
import { usesNewGlobbing } from "./scan/settings.ts";

const DNS_NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;

/** What one ApplicationSet gives. */
export interface Generated {
  applications: FoundApplication[];
  /** The clusters that had to be made up for it. */
  standIns: ClusterEntry[];
  /** Stops the whole set. */
  error?: LoadError;
  /** Stop single Applications: the controller goes on with the others. */
  refusals: Refused[];
}

/** The labels that a set's template reads belong in the list of clusters that `doctor` drafts. */
function withLabelsRead(cluster: ClusterEntry, set: JsonObject): ClusterEntry {
  const read = [...JSON.stringify(set).matchAll(/metadata\.labels(?:\.| \\")([\w./-]+)/g)].map(([, key]) => [
    key,
    "VALUE",
  ]);
  return { ...cluster, labels: { ...Object.fromEntries(read), ...cluster.labels } };
}

function nameRefusal(fault: string, names: string[]): Refused[] {
  return names.length ? [new Refused(`it contains applications with ${fault}: ${names.slice(0, 5).join(", ")}`)] : [];
}

/** Throws `Refused` for a manifest that is no valid ApplicationSet. */
export async function generate(manifest: JsonObject, from: Provenance, context: DiscoveryContext): Promise<Generated> {
  const { side, settings, sets, parser, renderer } = context;
  const set = parseObject(applicationSetSchema, manifest, "the ApplicationSet");
  const standIns: ClusterEntry[] = [];
  const generating = sets.generate({
    set,
    side,
    clusters: context.clustersNear(from.origin?.path ?? from.root.file),
    newGlobbing: usesNewGlobbing(settings),
    onStandIn: (cluster) => standIns.push(withLabelsRead(cluster, manifest)),
  });
  const objects = await attempt(generating.then((all) => all.map((one) => parser.generated(one))));
  const standIn = standIns.length > 0;
  if (objects instanceof Error) {
    const error =
      standIn && objects instanceof Refused
        ? new NotChecked({ kind: "unknown-clusters", output: objects.message })
        : objects;
    return { applications: [], standIns, error, refusals: [] };
  }
  const names = objects.map(({ object }) => object.metadata.name).sort();
  const repeated = new Set(names.filter((name, index) => name === names[index + 1]));
  const illegal = standIn ? [] : names.filter((name) => !DNS_NAME.test(name));
  const owner = { name: set.metadata.name, policy: set.spec.syncPolicy.applicationsSync };
  const applications = objects
    .filter(({ object }) => !repeated.has(object.metadata.name))
    .map(async (parsed) => ({
      ...from,
      ...parsed,
      set: owner,
      standIn,
      reads: await renderer.reads.of(parsed.object, side),
    }));
  return {
    applications: await Promise.all(applications),
    standIns,
    refusals: [
      ...nameRefusal("duplicate name", [...repeated]),
      ...nameRefusal("a name that Kubernetes refuses", illegal),
    ],
  };
}
