import { isHook, syncPhases } from "../../model/argocd/hooks.ts";
import { stringAt } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { referencesOf } from "../../model/kube/references.ts";
import { matchPaths } from "../../model/path.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { INGRESS, JOB } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ClusterState, LiveObject } from "../cluster/state/cluster.ts";
import { providersOf } from "../cluster/state/presence.ts";

const BACKENDS = ["spec.defaultBackend.service.name", "spec.rules.*.http.paths.*.backend.service.name"];

/** The names of the Services that an Ingress sends to. */
export function backendsOf({ object }: Manifest): string[] {
  return BACKENDS.flatMap((pattern) => matchPaths(object, pattern)).flatMap((path) => stringAt(object, ...path) ?? []);
}

function namesUsedBy(user: Manifest): string[] {
  if (user.is(INGRESS)) return [...backendsOf(user), ...referencesOf(user.object).map(({ name }) => name)];
  return /containers|secret|configMap/.test(user.content.text())
    ? referencesOf(user.object).map(({ name }) => name)
    : [];
}

/** An object of the cluster, or with no `live` a hook that Git declares. */
interface User {
  manifest: Manifest;
  live?: LiveObject;
  position: number;
}

/** Who names what, in a cluster that no longer changes. It is shared by all Applications, so each object is read once. */
export class Users {
  readonly #cluster: ClusterState;
  readonly #byNamespace = new Memo<Map<string, User[]>>();

  constructor(cluster: ClusterState) {
    this.#cluster = cluster;
  }

  /** The running workloads, hooks and Ingresses that name this object, or something that it yields. */
  possibleUsersOf(provider: Manifest): Manifest[] {
    const names = [provider.ref, ...this.#cluster.facts.kinds.productsOf(provider)].map(({ name }) => name);
    return (
      unique(names.flatMap((name) => this.#naming(provider.ref.namespace, name)))
        .sort((a, b) => a.position - b.position)
        // Only ready workloads: one whose new pods are stuck has a finding of its own.
        .filter(({ live }) => !live || (live.status === "ready" && !live.stored.is(JOB)))
        .map(({ manifest }) => manifest)
    );
  }

  /** The cluster's objects that use this name, whatever their state. */
  objectsNaming({ namespace, name }: Ref): LiveObject[] {
    return this.#naming(namespace, name).flatMap(({ live }) => live ?? []);
  }

  #naming(namespace: string, name: string): User[] {
    return this.#byNamespace.get(namespace, () => this.#index(namespace)).get(name) ?? [];
  }

  #index(namespace: string): Map<string, User[]> {
    const present = this.#cluster.inNamespace(namespace).map((live) => ({ manifest: live.stored, live }));
    const hooks = this.#cluster.facts
      .declaredIn(namespace)
      .filter(({ annotations }) => isHook(annotations) && syncPhases(annotations).length)
      .map((manifest) => ({ manifest }));
    const index = new Map<string, User[]>();
    for (const [position, one] of [...present, ...hooks].entries()) {
      const user = { ...one, position };
      for (const name of unique(namesUsedBy(user.manifest))) getOrCreate(index, name, () => []).push(user);
    }
    return index;
  }
}

/** An object, or one key of it. */
export interface Need {
  target: Ref;
  key?: string;
}

/** What a manifest's pods cannot start without, and get from `provider`. */
export function needsFrom(cluster: ClusterState, user: Manifest, provider: Manifest): Need[] {
  return referencesOf(user.object).flatMap(({ kind, name, optional, key }) => {
    const target = { group: "", kind, namespace: provider.ref.namespace, name };
    return !optional && providersOf(cluster, [provider], target, key).length ? { target, key } : [];
  });
}
