import { isHook, syncPhases } from "../../model/argocd/hooks.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { referencesOf } from "../../model/kube/references.ts";
import { INGRESS, JOB } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import { providersOf } from "../cluster/state/presence.ts";
/** The running workloads, hooks and Ingresses of a namespace that may use another object. */
export function possibleUsersIn(cluster: ClusterState, namespace: string): Manifest[] {
  // Only ready workloads: one whose new pods are stuck has a finding of its own.
  const running = cluster.inNamespace(namespace).filter(({ status, stored }) => status === "ready" && !stored.is(JOB));
  const hooks = cluster.facts
    .declaredIn(namespace)
    .filter(({ annotations }) => isHook(annotations) && syncPhases(annotations).length);
  return [...running.map(({ stored }) => stored), ...hooks].filter(
    (user) =>
      user.is(INGRESS) ||
      (/containers|secret|configMap/.test(user.content.text()) && referencesOf(user.object).length > 0),
  );
}

/** What a manifest's pods cannot start without, and get from `provider`. */
export function needsFrom(cluster: ClusterState, user: Manifest, provider: Manifest): { target: Ref; key?: string }[] {
  return referencesOf(user.object).flatMap(({ kind, name, optional, key }) => {
    const target = { group: "", kind, namespace: provider.ref.namespace, name };
    return !optional && providersOf(cluster, [provider], target, key).length ? { target, key } : [];
  });
}
