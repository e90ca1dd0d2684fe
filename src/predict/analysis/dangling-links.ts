import type { Selector } from "../../model/argocd/application-set.ts";
import { labelsOf } from "../../model/kube/labels.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { code } from "../../model/prose.ts";
import { isSlip } from "../../util/nearest.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { LinkTarget } from "../cluster/kinds/link.ts";
import { namespaceOfTarget } from "../cluster/kinds/link.ts";
import { isSystemNamespace } from "../cluster/state/facts.ts";
import { namesBeside, presenceOf } from "../cluster/state/presence.ts";
import type { Labelled } from "./link-targets.ts";
import type { LinkGraph, ResolvedLink } from "./links.ts";
import { allNamed, didYouMean } from "./words.ts";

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
  const named = namespaceOfTarget(target);
  if (!home || !named || home === named || !graph.cluster.facts.isSeen(named)) return undefined;
  const targets = graph.targetsIn(home);
  const found =
    target.type === "object"
      ? targets.find({ ...target, ref: { ...target.ref, namespace: home } })
      : [...targets.find(target), ...operatorsBehind(graph, home, target.selector)];
  // No hint if the match is the policy's own pods: it may well admit the same program from another namespace.
  const isItself = target.type !== "object" && graph.from(from)[0]?.found.some((one) => found.includes(one));
  return found.length && !isItself ? ` ${allNamed(found)} is in the namespace ${code(home)}.` : undefined;
}

/** A hint for a link to an Issuer where Git has a ClusterIssuer of that name, or the reverse. The same goes for stores. */
function inOtherScope({ cluster }: LinkGraph, from: Manifest, ref: Ref): string | undefined {
  if (cluster.facts.api.isBuiltIn(ref)) return undefined;
  const other = ref.namespace
    ? { ...ref, kind: `Cluster${ref.kind}`, namespace: "" }
    : { ...ref, kind: ref.kind.replace(/^Cluster/, ""), namespace: from.ref.namespace };
  return cluster.get(other) && ` Did you mean ${code(`kind: ${other.kind}`)}?`;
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
  return usesKnownKeys && !targets.operated().length;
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
  const misplaced = isOftenBeyondGit ? undefined : (atHome(graph, link) ?? inOtherScope(graph, from, ref));
  const declaresOthers = !isOftenBeyondGit && names.length > 0 && cluster.facts.isSeen(ref.namespace);
  const isMistaken = declaresOthers || isSlip(ref.name, names) || presenceOf(cluster, ref) === "absent";
  return misplaced ?? (isMistaken ? didYouMean(ref.name, names) : undefined);
}
