import { at, listAt, stringAt } from "../../model/json.ts";
import { containersOf } from "../../model/kube/pods.ts";
import { getOrCreate } from "../../util/group.ts";
import { Memo, once } from "../../util/memo.ts";
import { NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Consent, Link, LinkTarget } from "../cluster/kinds/link.ts";
import { namespaceOfTarget } from "../cluster/kinds/link.ts";
import { declaredLinks } from "../cluster/registry.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import { LinkTargets } from "./link-targets.ts";
/** A link as one cluster has it at one moment. */
export interface ResolvedLink extends Link, Consent {
  from: Manifest;
  /** The objects that it names or selects. */
  found: Manifest[];
  /** `no-port`: they are there, and lack the port. `refused`: they do not serve it. */
  state: "holds" | "no-target" | "no-port" | "refused";
}

function hasPort(manifest: Manifest, { type, port, ...target }: LinkTarget): boolean {
  const { object, ref } = manifest;
  const isMaker = "ref" in target && target.ref.kind !== ref.kind;
  // An ExternalName or headless Service only resolves to addresses, so any port will do.
  const isAlias = stringAt(object, "spec", "type") === "ExternalName";
  const isHeadless = type === "object" && stringAt(object, "spec", "clusterIP") === "None";
  if (port === undefined || isMaker || isAlias || isHeadless) return true;
  const ports = [
    ...containersOf(object).flatMap((container) => listAt(container, "ports")),
    ...listAt(object, "spec", "ports"),
    ...listAt(object, "spec", "listeners"),
  ];
  const numbered = type === "pods" ? "containerPort" : "port";
  return ports.some((one) => at(one, typeof port === "number" ? numbered : "name") === port);
}

/** The links that lead into one namespace. */
interface Inbound {
  /** For each object's key, the objects with a link that holds because of it. */
  dependents: Map<string, Manifest[]>;
  failures: Set<string>;
}

const failureKey = ({ from, target, state }: ResolvedLink): string =>
  JSON.stringify([from.ref.namespace, state, state === "no-target" ? { ...target, port: "" } : target]);

/** The links of a cluster that no longer changes. It is shared by all Applications, so each link is followed once. */
export class LinkGraph {
  readonly cluster: ClusterState;
  readonly #targets = new Memo<LinkTargets>();
  readonly #inbound = new Memo<Inbound>();
  readonly #resolved = new Map<Manifest, ResolvedLink[]>();
  readonly #declared = new Map<Manifest, Link[]>();
  readonly #byTargetNamespace = once(() => {
    const index = new Map<string, { from: Manifest; link: Link }[]>();
    for (const { stored: from } of this.cluster.everything())
      for (const link of this.#linksOf(from))
        getOrCreate(index, namespaceOfTarget(link.target), () => []).push({ from, link });
    return index;
  });

  constructor(cluster: ClusterState) {
    this.cluster = cluster;
  }

  targetsIn(namespace: string): LinkTargets {
    return this.#targets.get(namespace, () => new LinkTargets(this.cluster, namespace));
  }

  from(manifest: Manifest): ResolvedLink[] {
    return getOrCreate(this.#resolved, manifest, () =>
      this.#linksOf(manifest).map((link) => this.#resolve(manifest, link)),
    );
  }

  /** Those with a link that holds because of this object. */
  dependentsOf({ ref, key, groupKind }: Manifest): Manifest[] {
    // A Namespace's labels decide on the links that leave it.
    if (groupKind === NAMESPACE) {
      const inside = this.cluster.inNamespace(ref.name).map(({ stored }) => stored);
      return inside.filter((one) => this.#linksOf(one).some(({ consent }) => consent));
    }
    return this.#into(ref.namespace).dependents.get(key) ?? [];
  }

  /** Whether a link from the same namespace fails here in the same way. */
  hasFailure(link: ResolvedLink): boolean {
    return this.#into(namespaceOfTarget(link.target)).failures.has(failureKey(link));
  }

  #linksOf(manifest: Manifest): Link[] {
    return getOrCreate(this.#declared, manifest, () => declaredLinks(manifest));
  }

  #into(namespace: string): Inbound {
    return this.#inbound.get(namespace, () => {
      const inbound: Inbound = { dependents: new Map(), failures: new Set() };
      for (const { from, link } of this.#byTargetNamespace().get(namespace) ?? []) {
        const resolved = this.#resolve(from, link);
        if (resolved.state !== "holds") inbound.failures.add(failureKey(resolved));
        if (!reachesTarget(resolved)) continue;
        for (const { key } of groundsOf(resolved)) getOrCreate(inbound.dependents, key, () => []).push(from);
      }
      return inbound;
    });
  }

  #resolve(from: Manifest, link: Link): ResolvedLink {
    const found = this.targetsIn(namespaceOfTarget(link.target)).find(link.target);
    if (!found.some((manifest) => hasPort(manifest, link.target)))
      return { ...link, from, found, state: found.length ? "no-port" : "no-target" };
    const consent = link.consent?.(found, this.cluster);
    return { ...link, ...consent, from, found, state: consent?.refusal ? "refused" : "holds" };
  }
}

/** One that Git shows as refused counts too: the target branch is taken to work, so its consent lies outside Git. */
export function reachesTarget({ state }: ResolvedLink): boolean {
  return state === "holds" || state === "refused";
}

/** The objects because of which a link holds. */
export function groundsOf({ found, restsOn = [] }: ResolvedLink): Manifest[] {
  return [...found, ...restsOn];
}
