import type { Selector } from "../../model/argocd/application-set.ts";
import { labelsOf } from "../../model/kube/labels.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { code } from "../../model/prose.ts";
import { isSlip } from "../../util/nearest.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { LinkTarget } from "../cluster/kinds/link.ts";
import { namespaceOfTarget } from "../cluster/kinds/link.ts";
import { kindOf } from "../cluster/registry.ts";
import { isSystemNamespace } from "../cluster/state/facts.ts";
import { namesBeside, presenceOf } from "../cluster/state/presence.ts";
import type { Labelled } from "./link-targets.ts";
import type { LinkGraph, ResolvedLink } from "./links.ts";
import { allNamed, didYouMean, named } from "./words.ts";

// Tells a link that is a mistake from one whose target exists outside Git.

type Selection = Extract<LinkTarget, { selector: unknown }>;

/** The custom resources whose pods a selector may mean. An operator labels those with the resource's name or labels. */
function operatorsBehind(graph: LinkGraph, namespace: string, { matchLabels }: Selector): Manifest[] {
  return graph
    .targetsIn(namespace)
    .operated()
    .filter(({ ref, object }) =>
      Object.entries(matchLabels).some(
        ([key, value]) =>
          value.includes(ref.name) ||
          JSON.stringify(object.spec ?? {}).includes(`${JSON.stringify(key)}:${JSON.stringify(value)}`),
      ),
    );
}

/** An operator, or something beyond Git, may provide what the link does not find. */
export function mayExistUnseen(graph: LinkGraph, { target, state }: ResolvedLink): boolean {
  if (state !== "no-target") return false;
  if (target.type === "object") return presenceOf(graph.cluster, target.ref) === "present";
  return operatorsBehind(graph, target.namespace, target.selector).length > 0;
}

/** A hint for a link whose target is in the linking object's own namespace, and not in the one that it names. */
function atHome(graph: LinkGraph, { from, target }: ResolvedLink): string | undefined {
  const home = from.ref.namespace;
  const wanted = namespaceOfTarget(target);
  if (!home || !wanted || home === wanted || !graph.cluster.facts.isSeen(wanted)) return undefined;
  const targets = graph.targetsIn(home);
  const found =
    target.type === "object"
      ? targets.find({ ...target, ref: { ...target.ref, namespace: home } })
      : [...targets.find(target), ...operatorsBehind(graph, home, target.selector)];
  // No hint if the match is the policy's own pods: it may well admit the same program from another namespace.
  const isItself = target.type !== "object" && graph.from(from)[0]?.found.some((one) => found.includes(one));
  return found.length && !isItself ? ` ${allNamed(found)} is in the namespace ${code(home)}.` : undefined;
}

const SCALED_KINDS = [
  { group: "apps", kind: "Deployment" },
  { group: "apps", kind: "StatefulSet" },
  { group: "argoproj.io", kind: "Rollout" },
];

/** A hint where the name is right and the kind is not: an Issuer for a ClusterIssuer, or a Deployment for a Rollout. */
function ofOtherKind({ cluster }: LinkGraph, from: Manifest, ref: Ref): string | undefined {
  const otherScope = ref.namespace
    ? { kind: `Cluster${ref.kind}`, namespace: "" }
    : { kind: ref.kind.replace(/^Cluster/, ""), namespace: from.ref.namespace };
  const kinds = kindOf(from.ref).autoscales ? SCALED_KINDS : cluster.facts.api.isBuiltIn(ref) ? [] : [otherScope];
  const meant = kinds.find((other) => cluster.get({ ...ref, ...other }));
  return meant && ` Did you mean ${code(`kind: ${meant.kind}`)}?`;
}

/** A hint for a binding that names its own Application's account in another namespace, as a copied one often does. */
function ownAccount(graph: LinkGraph, from: Manifest, ref: Ref): string | undefined {
  if (ref.kind !== "ServiceAccount") return undefined;
  const bound = graph.from(from).flatMap(({ found }) => found.map(({ key }) => key));
  const own = graph.cluster
    .trackedBy(from.tracking?.application ?? "")
    .map(({ stored }) => stored)
    .filter((one) => one.is("/ServiceAccount") && one.ref.name === ref.name);
  const [meant] = own.some(({ key }) => bound.includes(key)) ? [] : own;
  return meant && ` ${named(meant)} is in the namespace ${code(meant.ref.namespace)}.`;
}

/** A hint for a selector to which Kustomize added its common labels, though it does not build the selected pods. */
function leakedLabels(graph: LinkGraph, from: Manifest, target: Selection): string | undefined {
  const own = labelsOf(from.object);
  const pairs = Object.entries(target.selector.matchLabels);
  const leaked = pairs.filter(([key, value]) => own[key] === value);
  const matchLabels = Object.fromEntries(pairs.filter((pair) => !leaked.includes(pair)));
  if (!leaked.length || leaked.length === pairs.length) return undefined;
  const meant = graph.targetsIn(target.namespace).find({ ...target, selector: { ...target.selector, matchLabels } });
  const labels = code(leaked.map((pair) => pair.join("=")).join(", "));
  if (meant.length)
    return ` Without ${labels}, which may come from a kustomization, it would select ${allNamed(meant)}.`;
  const isForeign = isSystemNamespace(target.namespace) && target.namespace !== from.ref.namespace;
  return isForeign ? ` ${labels} may come from a kustomization.` : undefined;
}

const SET_AT_RUN_TIME = /role|primary|master|leader|active|standby|stat(e|us)|ready|sealed|member/i;

function selectsNothingDeclared(graph: LinkGraph, from: Manifest, { type, namespace, selector }: Selection): boolean {
  const targets = graph.targetsIn(namespace);
  const isOwn = ({ manifest }: Labelled): boolean => manifest.tracking?.application === from.tracking?.application;
  // A policy often admits pods of other Applications, so it is checked only if the whole namespace was rendered.
  const mayGoByOwn = !from.ref.kind.endsWith("Policy");
  const known = targets[type]().all.filter(
    (one) => graph.cluster.facts.isSeen(namespace) || (mayGoByOwn && isOwn(one)),
  );
  // A key that no template has may be one that the pods give themselves, as a database marks its primary.
  const keys = [...Object.keys(selector.matchLabels), ...selector.matchExpressions.map(({ key }) => key)];
  const usesKnownKeys = keys.every((key) => known.some(({ labels }) => key in labels));
  const values = Object.values(selector.matchLabels);
  const isMeant = (one: Labelled): boolean => isOwn(one) && values.includes(one.manifest.ref.name);
  const namesOwnObject = mayGoByOwn && known.some(isMeant) && !keys.some((key) => SET_AT_RUN_TIME.test(key));
  return (usesKnownKeys || namesOwnObject) && !targets.operated().length;
}

/**
 * For a new link with no target: a hint at what was meant if Git shows a mistake, or "" if there is no hint to give.
 * Undefined where the target may exist outside Git.
 */
export function mistakeIn(graph: LinkGraph, link: ResolvedLink): string | undefined {
  const { cluster } = graph;
  const { from, target, isOftenBeyondGit } = link;
  if (target.type !== "object") {
    const hint = leakedLabels(graph, from, target) ?? atHome(graph, link);
    return hint ?? (selectsNothingDeclared(graph, from, target) ? "" : undefined);
  }
  const { ref } = target;
  const names = namesBeside(cluster, ref);
  const misplaced = isOftenBeyondGit
    ? ownAccount(graph, from, ref)
    : (atHome(graph, link) ?? ofOtherKind(graph, from, ref));
  const declaresOthers = !isOftenBeyondGit && names.length > 0 && cluster.facts.isSeen(ref.namespace);
  const isMistaken = declaresOthers || isSlip(ref.name, names) || presenceOf(cluster, ref) === "absent";
  return misplaced ?? (isMistaken ? didYouMean(ref.name, names) : undefined);
}
