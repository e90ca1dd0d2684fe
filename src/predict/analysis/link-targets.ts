import type { Selector } from "../../model/argocd/application-set.ts";
import { selects } from "../../model/argocd/application-set.ts";
import { labelsOf } from "../../model/kube/labels.ts";
import { podLabelsOf, podSpecPath } from "../../model/kube/pods.ts";
import { getOrCreate } from "../../util/group.ts";
import { once } from "../../util/memo.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { waitsOf } from "../cluster/health.ts";
import type { LinkTarget } from "../cluster/kinds/link.ts";
import { mayMakeObjects } from "../cluster/registry.ts";
import type { ClusterState, LiveObject } from "../cluster/state/cluster.ts";

/** Labels that controllers put on pods, which no template shows. */
const ADDED_TO_PODS =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|controller-revision-hash|(rollouts-)?pod-template-hash|(batch\.kubernetes\.io\/)?(job-name|controller-uid))$/;

/** A workload with the labels of its pods, or a Service with its own. */
export interface Labelled {
  manifest: Manifest;
  labels: Record<string, string>;
}

/** Answers a selector from the objects that have its rarest label. */
export class LabelIndex {
  readonly all: Labelled[];
  readonly #byLabel = new Map<string, Labelled[]>();

  constructor(all: Labelled[]) {
    this.all = all;
    for (const one of all)
      for (const pair of Object.entries(one.labels)) getOrCreate(this.#byLabel, pair.join("="), () => []).push(one);
  }

  select(selector: Selector): Manifest[] {
    const pairs = Object.entries(selector.matchLabels).filter(([key]) => !ADDED_TO_PODS.test(key));
    const [rarest = this.all] = pairs
      .map((pair) => this.#byLabel.get(pair.join("=")) ?? [])
      .sort((a, b) => a.length - b.length);
    const visible = { ...selector, matchLabels: Object.fromEntries(pairs) };
    return rarest.filter(({ labels }) => selects(visible, labels)).map(({ manifest }) => manifest);
  }
}

/** All that a link can lead to in one namespace. Each part is worked out once, when it is first needed. */
export class LinkTargets {
  readonly pods: () => LabelIndex;
  readonly services: () => LabelIndex;
  /** The custom resources that may make pods or Services. */
  readonly operated: () => Manifest[];
  readonly #cluster: ClusterState;
  readonly #makers: () => Map<string, Manifest[]>;

  constructor(cluster: ClusterState, namespace: string) {
    const present = once(() => cluster.inNamespace(namespace).filter(({ terminating }) => !terminating));
    this.#cluster = cluster;
    this.pods = once(() => new LabelIndex(present().flatMap((live) => runningVersion(cluster, live))));
    this.services = once(() => {
      const services = present().filter(({ stored }) => stored.is("/Service"));
      return new LabelIndex(services.map(({ stored }) => ({ manifest: stored, labels: labelsOf(stored.object) })));
    });
    this.operated = once(() =>
      present()
        .map(({ stored }) => stored)
        .filter(({ ref }) => !cluster.facts.api.isBuiltIn(ref) && mayMakeObjects(ref) && !/Secret/.test(ref.kind)),
    );
    this.#makers = once(() => {
      const makers = new Map<string, Manifest[]>();
      for (const { stored } of present())
        for (const { kind, name } of cluster.facts.kinds.productsOf(stored))
          getOrCreate(makers, `${kind}/${name}`, () => []).push(stored);
      return makers;
    });
  }

  /** The objects that it names or selects. For an operator's work, the custom resource. */
  find(target: LinkTarget): Manifest[] {
    if (target.type !== "object") return this[target.type]().select(target.selector);
    const live = this.#cluster.get(target.ref);
    if (live) return live.terminating ? [] : [live.stored];
    return this.#makers().get(`${target.ref.kind}/${target.ref.name}`) ?? [];
  }
}

/** A workload in the version whose pods run: the old one, while the new pods cannot start. */
function runningVersion(cluster: ClusterState, live: LiveObject): Labelled[] {
  if (!live.stored.content.mentions("containers") || !podSpecPath(live.stored.object)) return [];
  const isStuck = waitsOf(cluster, live).some(({ likely, cause }) => !likely && cause.type !== "paused");
  const manifest = (isStuck && live.pods) || live.stored;
  return [{ manifest, labels: podLabelsOf(manifest.object) }];
}
