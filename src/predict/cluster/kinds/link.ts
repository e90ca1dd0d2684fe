import type { Selector } from "../../../model/argocd/application-set.ts";
import { selectorSchema, selects } from "../../../model/argocd/application-set.ts";
import type { Json, JsonObject } from "../../../model/json.ts";
import { at, equal } from "../../../model/json.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import { uniqueBy } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import { namespaceRef } from "../state/facts.ts";
import { knownIn } from "../state/presence.ts";
import type { WaitReason } from "../state/wait.ts";

/** What one object needs of another in order to do its job. */
export type LinkTarget =
  /** `port` is a Service's port, by name or by number, or a Gateway's listener. */
  | { type: "object"; ref: Ref; port?: string | number }
  /** `port` is one that the selected pods or Services must have. */
  | { type: "pods" | "services"; namespace: string; selector: Selector; port?: string | number };

export interface Link {
  /** Where the object says so. It is the same before and after an edit, so it holds no value. */
  field: string;
  target: LinkTarget;
  /** The target often exists outside Git. So its absence is a mistake only if Git has a nearly equal name. */
  isOftenBeyondGit?: boolean;
  /** For a target that may refuse, as a Gateway does a route. It is called with the objects that the link leads to. */
  consent?: (found: Manifest[], cluster: ClusterState) => Consent;
}

export interface Consent {
  /** Why it is not served, as the end of a sentence about the field. */
  refusal?: string;
  /** The other objects that decide it. */
  restsOn?: Manifest[];
}

export function namespaceOfTarget(target: LinkTarget): string {
  return target.type === "object" ? target.ref.namespace : target.namespace;
}

/** Whether a selector lets a namespace in. One whose labels we do not hold may be let in. */
export function maySelectNamespace(cluster: ClusterState, given: Json | undefined, name: string): boolean {
  const selector = selectorSchema.safeParse(given).data;
  const namespace = cluster.get(namespaceRef(name))?.stored;
  if (!selector || !namespace) return true;
  return selects(selector, { ...labelsOf(namespace.object), "kubernetes.io/metadata.name": name });
}

/** For a target that judges by the namespace of whoever uses it. */
export function consentFor(cluster: ClusterState, namespace: string, refusal: string | undefined): Consent {
  const held = cluster.get(namespaceRef(namespace))?.stored;
  return { refusal, restsOn: held && [held] };
}

/** For a field that names an object of this kind: in its own namespace, unless another or "" is given. */
export function namedLinks(
  manifest: Manifest,
  pattern: string,
  groupKind: string,
  namespace = manifest.ref.namespace,
): Link[] {
  const [group = "", kind = ""] = groupKind.split("/");
  return linksAt(manifest, pattern, (name) => ({
    type: "object",
    ref: { group, kind, namespace, name: String(name) },
  }));
}

export function oftenBeyondGit(links: Link[]): Link[] {
  return links.map((link) => ({ ...link, isOftenBeyondGit: true }));
}

/** For a field that names a Secret of its own namespace. Certificates are often put there by hand, or copied in. */
export function secretLinks(manifest: Manifest, pattern: string): Link[] {
  return oftenBeyondGit(namedLinks(manifest, pattern, "/Secret"));
}

/** A host and path that only one object can serve. `scope` is the ingress class or the Gateway. */
export interface Route {
  scope: string;
  host: string;
  match: string;
}

/** A link to the pods or Services of a label selector. An empty one selects all, and cannot break. */
export function selectorLink(
  field: string,
  type: "pods" | "services",
  namespace: string,
  given: Json | undefined,
  port?: string | number,
): Link[] {
  const selector = selectorSchema.safeParse(given).data;
  const isEmpty = !selector || (!Object.keys(selector.matchLabels).length && !selector.matchExpressions.length);
  return isEmpty ? [] : [{ field, target: { type, namespace, selector, port } }];
}

/** A link for each place that matches the pattern. `targetOf` reads what is there. */
export function linksAt(
  { object }: Manifest,
  pattern: string,
  targetOf: (value: Json | undefined) => LinkTarget | undefined,
): Link[] {
  return matchPaths(object, pattern).flatMap((path) => {
    const value = at(object, ...path);
    const target = value ? targetOf(value) : undefined;
    return target ? { field: formatPath(path), target } : [];
  });
}

/** Waits for the objects that a custom resource needs. One counts only if Git declares it, or a sync has deleted it. */
export function* dependencyWaits(
  cluster: ClusterState,
  targets: Ref[],
  whenMissing: "Degraded" | "Progressing",
): Generator<WaitReason> {
  for (const target of uniqueBy(targets, refKey)) {
    const isKnown = knownIn(cluster, target.namespace).some(({ key }) => key === refKey(target));
    if (!isKnown || cluster.get(target) || cluster.facts.exists(target)) continue;
    yield {
      cause: { type: "dependency", target },
      likely: false,
      deadline: whenMissing === "Degraded" ? 0 : undefined,
    };
  }
}

export function specChanges({ stored }: LiveObject, next: JsonObject): boolean {
  return !equal(stored.object.spec, next.spec);
}
