import type { Json, JsonObject } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { canonicalQuantity, parseQuantity } from "../../../model/kube/quantity.ts";
import type { GroupKind } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import { pluralOf } from "../api/plural.ts";
import { claimUsage } from "../kinds/persistent-volume-claim.ts";
import { asSent } from "../state/answers.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";

/** Amounts by resource name, in billionths. */
type Usage = [resource: string, amount: bigint][];

const ONE = 10n ** 9n;
/** The core kinds that a quota can count under their bare name too. */
const COUNTED = [
  "configmaps",
  "persistentvolumeclaims",
  "pods",
  "replicationcontrollers",
  "resourcequotas",
  "secrets",
  "services",
];
/** Kubernetes puts `kube-root-ca.crt` and the `default` account in every namespace. */
const ALWAYS_THERE = ["ConfigMap", "ServiceAccount"];

/** A number of pods with one spec. */
export interface PodGroup {
  spec: JsonObject;
  count: number;
}

function countOf({ group, kind }: GroupKind): Usage {
  const plural = pluralOf(kind);
  const names = [
    `count/${[plural, group].filter(Boolean).join(".")}`,
    ...(!group && COUNTED.includes(plural) ? [plural] : []),
  ];
  return names.map((name) => [name, ONE]);
}

function amounts(entries: [string, Json | undefined][]): Usage {
  return entries.map(([resource, amount]) => [resource, parseQuantity(amount) ?? 0n]);
}

/** A container's requests and limits, with what a LimitRange fills in. A request defaults to its own limit first. */
function resourcesOf(container: Json, ranges: Json[]): Map<string, bigint> {
  const defaults = (...fields: string[]): JsonObject =>
    Object.assign({}, ...ranges.flatMap((range) => fields.map((field) => objectAt(range, field))));
  const limits = objectAt(container, "resources", "limits");
  const all = {
    requests: {
      ...defaults("min", "max", "default", "defaultRequest"),
      ...limits,
      ...objectAt(container, "resources", "requests"),
    },
    limits: { ...defaults("max", "default"), ...limits },
  };
  return new Map(
    amounts(
      Object.entries(all).flatMap(([type, values]) =>
        Object.entries(values).map(([name, amount]): [string, Json | undefined] => [`${type}.${name}`, amount]),
      ),
    ),
  );
}

/** The sum over the containers that run together, or an init container's own if that is more. */
function podResources(spec: JsonObject, ranges: Json[]): Map<string, bigint> {
  const isSidecar = (container: Json): boolean => at(container, "restartPolicy") === "Always";
  const init = listAt(spec, "initContainers");
  const total = new Map<string, bigint>();
  for (const container of [...listAt(spec, "containers"), ...init.filter(isSidecar)]) {
    for (const [name, amount] of resourcesOf(container, ranges)) total.set(name, (total.get(name) ?? 0n) + amount);
  }
  for (const container of init.filter((one) => !isSidecar(one))) {
    for (const [name, amount] of resourcesOf(container, ranges))
      if (amount > (total.get(name) ?? 0n)) total.set(name, amount);
  }
  return total;
}

function isInScope(quota: JsonObject, spec: JsonObject, resources: Map<string, bigint>): boolean {
  const isBestEffort = ![...resources.keys()].some((name) => /\.(cpu|memory)$/.test(name));
  const isTerminating = spec.activeDeadlineSeconds !== undefined;
  const holds: Record<string, boolean> = {
    BestEffort: isBestEffort,
    NotBestEffort: !isBestEffort,
    Terminating: isTerminating,
    NotTerminating: !isTerminating,
  };
  const scopes = [
    ...listAt(quota, "spec", "scopes").map((scopeName) => ({ scopeName, operator: "Exists" })),
    ...listAt(quota, "spec", "scopeSelector", "matchExpressions"),
  ];
  return scopes.every((scope) => {
    const name = stringAt(scope, "scopeName") ?? "";
    if (name !== "PriorityClass") return holds[name] ?? false;
    const operator = stringAt(scope, "operator") ?? "";
    const isMet = operator.endsWith("In")
      ? listAt(scope, "values").includes(spec.priorityClassName ?? "")
      : Boolean(spec.priorityClassName);
    return operator.includes("Not") ? !isMet : isMet;
  });
}

function podUsage(quota: JsonObject, { spec, count }: PodGroup, ranges: Json[]): Usage {
  const resources = podResources(spec, ranges);
  if (!isInScope(quota, spec, resources)) return [];
  // A quota's `cpu` means `requests.cpu`.
  const bare = [...resources].flatMap(
    ([name, amount]): Usage => (name.startsWith("requests.") ? [[name.slice("requests.".length), amount]] : []),
  );
  return [...resources, ...bare, ...countOf({ group: "", kind: "Pod" })].map(([name, amount]) => [
    name,
    amount * BigInt(count),
  ]);
}

/** A DaemonSet counts as one pod, as we do not know the nodes. */
export function replicasOf({ object }: Manifest): number {
  return Math.max(0, Math.floor(numberAt(object, "spec", "replicas") ?? 1));
}

function runningPods(cluster: ClusterState, { stored, pods }: LiveObject): PodGroup[] {
  const spec = pods && podSpecOf(pods.object);
  if (!spec || cluster.facts.kinds.kindOf(stored.ref).runsToCompletion) return [];
  const ends = stored.is("/Pod") && (spec.restartPolicy ?? "Always") !== "Always";
  return ends ? [] : [{ spec, count: Math.min(replicasOf(pods), replicasOf(stored)) }];
}

/** The claims that a StatefulSet has made for `count` pods. */
export function claimTemplateUsage({ object }: Manifest, count: number): Usage {
  const each = listAt(object, "spec", "volumeClaimTemplates").flatMap((claim) => [
    ...amounts(claimUsage(claim)),
    ...countOf({ group: "", kind: "PersistentVolumeClaim" }),
  ]);
  return each.map(([name, amount]) => [name, amount * BigInt(count)]);
}

function objectUsage(cluster: ClusterState, { stored, pods }: LiveObject): Usage {
  const own = cluster.facts.kinds.kindOf(stored.ref).quotaUsage?.(stored.object) ?? [];
  return [
    ...(stored.is("/Pod") ? [] : countOf(stored.ref)),
    ...amounts(own),
    ...(pods ? claimTemplateUsage(pods, replicasOf(pods)) : []),
  ];
}

function formatLike(hard: Json | undefined, amount: bigint): string {
  const isBinary = String(hard).endsWith("i") && amount % (1024n * ONE) === 0n;
  return canonicalQuantity(isBinary ? `${amount / (1024n * ONE)}Ki` : `${amount}n`) ?? "0";
}

/** What a write finds in its namespace, besides the objects that the model holds. */
export interface UsageAdjustment {
  /** An object to leave out, with its pods. */
  without?: string;
  pods?: PodGroup[];
  more?: Usage;
}

/**
 * A ResourceQuota with the status that its controller would give it. That is a lower bound: the cluster may hold
 * objects that Git does not declare.
 */
export function withUsage(
  cluster: ClusterState,
  quota: Manifest,
  { without, pods = [], more = [] }: UsageAdjustment,
): JsonObject {
  const { namespace } = quota.ref;
  const objects = cluster.inNamespace(namespace).filter(({ stored }) => stored.key !== without);
  const ranges = cluster
    .inNamespace(namespace, "/LimitRange")
    .flatMap(({ stored }) => listAt(stored.object, "spec", "limits"))
    .filter((limit) => at(limit, "type") === "Container");
  const usage = [
    ...ALWAYS_THERE.flatMap((kind) => countOf({ group: "", kind })),
    ...objects.flatMap((live) => objectUsage(cluster, live)),
    ...[...objects.flatMap((live) => runningPods(cluster, live)), ...pods].flatMap((group) =>
      podUsage(quota.object, group, ranges),
    ),
    ...more,
  ];
  const hard = objectAt(quota.object, "spec", "hard");
  const totalOf = (resource: string): bigint =>
    usage.reduce((sum, [name, amount]) => (name === resource ? sum + amount : sum), 0n);
  const used = Object.fromEntries(
    Object.entries(hard).map(([resource, limit]) => [resource, formatLike(limit, totalOf(resource))]),
  );
  return { ...asSent(quota), status: { hard, used } };
}
