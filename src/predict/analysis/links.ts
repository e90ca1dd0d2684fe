import type { Selector } from "../../model/argocd/application-set.ts";
import { selects } from "../../model/argocd/application-set.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import { labelsOf } from "../../model/kube/labels.ts";
import { containersOf, podSpecPath } from "../../model/kube/pods.ts";
import { groupKind } from "../../model/kube/ref.ts";
import { nearest } from "../../util/nearest.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { waitsOf } from "../cluster/health.ts";
import type { Link, LinkTarget } from "../cluster/kinds/link.ts";
import { kindOf } from "../cluster/registry.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import { presenceOf } from "../cluster/state/presence.ts";

/** Labels that controllers put on pods, which no template shows. */
const ADDED_TO_PODS =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|controller-revision-hash|(rollouts-)?pod-template-hash|(batch\.kubernetes\.io\/)?job-name)$/;

/** A link as one cluster has it at one moment. */
export interface ResolvedLink extends Link {
  from: Manifest;
  /** The objects that it names or selects. */
  found: Manifest[];
  /** `no-port`: they are there, and lack the port. `unknown`: an operator, or something beyond Git, may provide them. */
  state: "holds" | "no-target" | "no-port" | "unknown";
}

function podLabelsOf({ object }: Manifest): Record<string, string> {
  return labelsOf(at(object, ...(podSpecPath(object)?.slice(0, -1) ?? [])));
}

/** Each workload of a namespace in the version whose pods run: the old one, while the new pods cannot start. */
export function workloadsIn(cluster: ClusterState, namespace: string): Manifest[] {
  return cluster.inNamespace(namespace).flatMap((live) => {
    if (live.terminating || !live.stored.content.mentions("containers") || !podSpecPath(live.stored.object)) return [];
    const isStuck = waitsOf(cluster, live).some(({ likely, cause }) => !likely && cause.type !== "paused");
    return (isStuck && live.pods) || live.stored;
  });
}

export function selectsPods(selector: Selector, workload: Manifest): boolean {
  const matchLabels = Object.fromEntries(
    Object.entries(selector.matchLabels).filter(([key]) => !ADDED_TO_PODS.test(key)),
  );
  return selects({ ...selector, matchLabels }, podLabelsOf(workload));
}

function hasPort({ object }: Manifest, port: string | number): boolean {
  if (stringAt(object, "spec", "type") === "ExternalName") return true;
  const ports = [
    ...containersOf(object).flatMap((container) => listAt(container, "ports")),
    ...listAt(object, "spec", "ports"),
    ...listAt(object, "spec", "listeners"),
  ];
  return ports.some((one) => at(one, typeof port === "number" ? "port" : "name") === port);
}

/** The custom resources of a namespace that may make pods or Services. Those that only link or configure make none. */
export function operatorsWorkIn(cluster: ClusterState, namespace: string): Manifest[] {
  const mayMakePods = ({ ref }: Manifest): boolean =>
    !cluster.facts.api.isBuiltIn(ref) &&
    !kindOf(ref).links &&
    !kindOf(ref).startsPods &&
    !/Secret|Issuer|Policy|Rule$/.test(ref.kind);
  return cluster
    .inNamespace(namespace)
    .map(({ stored }) => stored)
    .filter(mayMakePods);
}

function find(cluster: ClusterState, target: LinkTarget): Manifest[] | "unknown" {
  if (target.type === "object") {
    const live = cluster.get(target.ref);
    if (live) return live.terminating ? [] : [live.stored];
    return presenceOf(cluster, target.ref) === "present" ? "unknown" : [];
  }
  const { namespace, selector } = target;
  const found =
    target.type === "pods"
      ? workloadsIn(cluster, namespace).filter((workload) => selectsPods(selector, workload))
      : cluster
          .inNamespace(namespace, "/Service")
          .map(({ stored }) => stored)
          .filter(({ object }) => selects(selector, labelsOf(object)));
  // An operator labels its work with the name of its custom resource, or with labels that the resource gives.
  const labels = Object.entries(selector.matchLabels);
  const mayBeItsWork = ({ ref, object }: Manifest): boolean =>
    labels.some(
      ([key, value]) =>
        value.includes(ref.name) || JSON.stringify(object).includes(`${JSON.stringify(key)}:${JSON.stringify(value)}`),
    );
  return !found.length && operatorsWorkIn(cluster, namespace).some(mayBeItsWork) ? "unknown" : found;
}

export function linksOf(cluster: ClusterState, from: Manifest): ResolvedLink[] {
  return (kindOf(from.ref).links?.(from) ?? []).map((link) => {
    const found = find(cluster, link.target);
    if (found === "unknown") return { ...link, from, found: [], state: "unknown" };
    const { port } = link.target;
    const withPort = port === undefined ? found : found.filter((manifest) => hasPort(manifest, port));
    return { ...link, from, found, state: withPort.length ? "holds" : found.length ? "no-port" : "no-target" };
  });
}

/** For a new link with no target: whether Git shows that it is a mistake, and not a link to something beyond Git. */
export function looksMistaken(cluster: ClusterState, { from, target }: ResolvedLink): boolean {
  if (target.type === "object") {
    const { ref } = target;
    const names = cluster.inNamespace(ref.namespace, groupKind(ref)).map(({ stored }) => stored.ref.name);
    // A name that differs in a digit is another instance, and no slip.
    const meant =
      nearest(ref.name, names, ref.name.length > 4 ? 2 : 1) ??
      names.find((name) => [...name].sort().join() === [...ref.name].sort().join());
    return (
      (meant !== undefined && meant.replace(/\d/g, "") !== ref.name.replace(/\d/g, "")) ||
      presenceOf(cluster, ref) === "absent"
    );
  }
  const candidates =
    target.type === "pods"
      ? workloadsIn(cluster, target.namespace)
      : cluster.inNamespace(target.namespace, "/Service").map(({ stored }) => stored);
  const own = candidates.filter(({ tracking }) => tracking?.application === from.tracking?.application);
  const labels = own.map((one) => (target.type === "pods" ? podLabelsOf(one) : labelsOf(one.object)));
  // A key that no template has may be one that the pods give themselves, as a database marks its primary.
  const usesKnownKeys = Object.keys(target.selector.matchLabels).every((key) => labels.some((one) => key in one));
  // A NetworkPolicy often admits pods that are installed elsewhere, or not yet.
  const isOwnSelector = from.ref.kind !== "NetworkPolicy";
  return own.length > 0 && usesKnownKeys && isOwnSelector && !operatorsWorkIn(cluster, target.namespace).length;
}
