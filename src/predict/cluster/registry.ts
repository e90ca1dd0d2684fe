import type { Config } from "../../model/config/config.ts";
import { numberAt } from "../../model/json.ts";
import type { GroupKind } from "../../model/kube/ref.ts";
import { groupKind } from "../../model/kube/ref.ts";
import type { Manifest } from "./api/manifest.ts";
import { hostLinks } from "./kinds/host-links.ts";
import { builtInKinds } from "./kinds/index.ts";
import type { Kind } from "./kinds/kind.ts";
import type { Link } from "./kinds/link.ts";
import { operatorInputLinks, pullSecretLinks } from "./kinds/secret-links.ts";
import { operators } from "./operators/index.ts";
import { product } from "./operators/operator.ts";
import type { KindLookup, Product } from "./state/facts.ts";

const ALL_KINDS: readonly Kind[] = [...builtInKinds, ...operators.flatMap(({ kinds }) => kinds)];
const KINDS: ReadonlyMap<string, Kind> = new Map(ALL_KINDS.map((kind) => [kind.groupKind, kind]));
/** A family is every kind of a group, or of the groups that end alike. */
const FAMILIES = ALL_KINDS.filter((kind) => kind.groupKind.endsWith("/*")).map((kind) => ({
  kind,
  ending: kind.groupKind.replace(/^\*|\/\*$/g, ""),
}));

/** A kind that has no module gets one that knows nothing. */
export function kindOf(ref: GroupKind): Kind {
  return (
    KINDS.get(groupKind(ref)) ??
    FAMILIES.find(({ ending }) => ref.group.endsWith(ending))?.kind ?? { groupKind: groupKind(ref) }
  );
}

/** All that a manifest depends on: what its kind links to, and the hosts, Secrets and ConfigMaps that it names. */
export function declaredLinks(manifest: Manifest): Link[] {
  return [kindOf(manifest.ref).links, hostLinks, operatorInputLinks, pullSecretLinks].flatMap(
    (of) => of?.(manifest) ?? [],
  );
}

/** The kinds that can compete with objects in other namespaces. */
export const ROUTING_KINDS: readonly string[] = ALL_KINDS.filter(({ routes }) => routes).map((kind) => kind.groupKind);

export const WEBHOOK_KINDS: readonly string[] = ALL_KINDS.filter(({ admits }) => admits === "webhooks").map(
  (kind) => kind.groupKind,
);

export function policyKindsOf(scope: "cluster" | "namespace"): string[] {
  return ALL_KINDS.filter(({ admits }) => admits === scope).map((kind) => kind.groupKind);
}

export function runsPods(manifest: Manifest): boolean {
  return kindOf(manifest.ref).startsPods === true && numberAt(manifest.object, "spec", "replicas") !== 0;
}

/** By their names, these custom kinds only configure something. */
const ONLY_CONFIGURES =
  /(Monitor|Scrape|Probe|Rules?|Dashboard|Datasource|Route|Policy|Autoscaler|Middleware|Issuer|Store|Grant|VirtualService|Authentication|Backup|Template)$/;

/** For a custom kind: whether its operator may make objects of its own. */
export function mayMakeObjects(ref: GroupKind): boolean {
  const { links, startsPods, createsMore } = kindOf(ref);
  return createsMore ?? (!links && !startsPods && !ONLY_CONFIGURES.test(ref.kind));
}

/** For a kind that is neither built in nor has its CRD in Git. */
export function looksClusterScoped(ref: GroupKind): boolean {
  return (
    kindOf(ref).clusterScoped ??
    (/^Cluster[A-Z]|.Class$/.test(ref.kind) || groupKind(ref) === "policy/PodSecurityPolicy")
  );
}

/** `configured` are the operators that a team describes in its configuration. */
export function kindLookup(configured: Config["operators"]): KindLookup {
  function productsOf(maker: Manifest): Product[] {
    const described = configured.filter(({ kind }) => maker.is(kind));
    return [
      ...(kindOf(maker.ref).creates?.(maker) ?? []),
      ...described.flatMap(({ creates, name }) => product(maker, creates, [name])),
    ];
  }
  const defines = (template: Manifest, kind: GroupKind): boolean =>
    kindOf(template.ref).defines?.(template).includes(groupKind(kind)) ?? false;
  const hasUnknownProducts = (ref: GroupKind): boolean =>
    mayMakeObjects(ref) && (kindOf(ref).createsMore ?? !kindOf(ref).creates);
  return { productsOf, hasUnknownProducts, runsPods, kindOf, defines };
}
