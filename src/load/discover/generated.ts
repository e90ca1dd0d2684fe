import type { LoadError } from "../../io/errors.ts";
import { attempt, NotChecked, Refused } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import type { ApplicationSet } from "../../model/argocd/application-set.ts";
import { applicationSetSchema, rolloutPlace } from "../../model/argocd/application-set.ts";
import { unsupportedIn } from "../../model/argocd/support.ts";
import type { SetMembership } from "../../model/inputs/inputs.ts";
import type { JsonObject } from "../../model/json.ts";
import { at } from "../../model/json.ts";
import { parseObject } from "../render/core/parse.ts";
import { isOlderThan } from "../render/core/target.ts";
import { STAND_IN } from "./application-set/generators/clusters.ts";
import type { DiscoveryContext } from "./context.ts";
import type { FoundApplication, ParsedApplication, Provenance } from "./found.ts";
import type { ClusterEntry } from "./scan/clusters.ts";
import { hasSecret } from "./scan/clusters.ts";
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

/**
 * Adds placeholders for the labels and annotations that a set's template reads, for the clusters that `doctor` drafts.
 */
function withMetadataRead(cluster: ClusterEntry, set: JsonObject, instance: string | undefined): ClusterEntry {
  const read = (field: string): Record<string, string> => {
    const uses = JSON.stringify(set).matchAll(new RegExp(String.raw`metadata\.${field}(?:\.| \\")([\w./-]+)`, "g"));
    return Object.fromEntries([...uses].map(([, key]) => [key, "VALUE"]));
  };
  return { ...cluster, instance, labels: { ...read("labels"), ...cluster.labels }, annotations: read("annotations") };
}

function nameRefusal(fault: string, names: string[]): Refused[] {
  return names.length ? [new Refused(`it contains applications with ${fault}: ${names.slice(0, 5).join(", ")}`)] : [];
}

function membershipOf({ metadata }: Application, set: ApplicationSet): SetMembership {
  const ignored = set.spec.ignoreApplicationDifferences.filter(({ name }) => !name || name === metadata.name);
  return {
    name: set.metadata.name,
    policy: set.spec.syncPolicy.applicationsSync,
    rollout: rolloutPlace(set, metadata.labels),
    ignored: ignored.length ? ignored : undefined,
  };
}

/** Throws `Refused` for a manifest that is no valid ApplicationSet. */
export async function generate(manifest: JsonObject, from: Provenance, context: DiscoveryContext): Promise<Generated> {
  const { side, settings, sets, parser, renderer } = context;
  const set = parseObject(applicationSetSchema, manifest, "the ApplicationSet");
  const { instance, file } = from.root;
  const scope = { path: from.origin?.path ?? file, instance };
  const clusters = context.clustersFor(scope);
  const appliesNestedSelectors =
    at(manifest, "spec", "applyNestedSelectors") === true || !isOlderThan("3.0", context.versions.of(scope));
  const standIns: ClusterEntry[] = [];
  const onStandIn = (cluster: ClusterEntry): void => void standIns.push(withMetadataRead(cluster, manifest, instance));
  const run = async (allowsStandIn: boolean): Promise<ParsedApplication[]> => {
    const request = {
      set,
      side,
      clusters,
      newGlobbing: usesNewGlobbing(settings),
      appliesNestedSelectors,
      allowsStandIn,
      onStandIn,
    };
    return (await sets.generate(request)).map((one) => parser.generated(one));
  };
  const hasClusters = clusters.some(hasSecret) || context.knowsAllClusters;
  let objects = await attempt(run(!hasClusters));
  // If no known cluster matches, try a made-up one: Git often has only the hub's Secret, and the rest are added by
  // hand.
  if (hasClusters && !context.knowsAllClusters && Array.isArray(objects) && !objects.length)
    objects = await attempt(run(true));
  const standIn = standIns.length > 0;
  const standInOf = ({ object }: ParsedApplication): FoundApplication["standIn"] => {
    if (!standIn) return undefined;
    if (!JSON.stringify(object).includes(STAND_IN)) return "in-cluster";
    return hasClusters ? "no-match" : "no-clusters";
  };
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
  const unsupported = unsupportedIn("ApplicationSet", manifest);
  const applications = objects
    .filter(({ object }) => !repeated.has(object.metadata.name))
    .map(async (parsed) => ({
      ...from,
      ...parsed,
      set: { ...membershipOf(parsed.object, set), unsupported },
      setSpec: manifest.spec,
      standIn: standInOf(parsed),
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
