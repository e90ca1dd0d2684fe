import { isHook, syncPhases } from "../../model/argocd/hooks.ts";
import { at, equal, listAt, objectAt } from "../../model/json.ts";
import { containersOf, differsOnlyInImages, podSpecOf } from "../../model/kube/pods.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { namespaceOfTarget } from "../cluster/kinds/link.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { Change } from "../diff/changes.ts";
import { mayExistUnseen, mistakeIn } from "./dangling-links.ts";
import type { ResolvedLink } from "./links.ts";
import { groundsOf, type LinkGraph, reachesTarget } from "./links.ts";
import type { SyncResult } from "./sync-result.ts";

/** The effects that can make or break a link. A new image cannot. */
function touchedBy({ done }: SyncResult, before: ClusterState): Manifest[] {
  const isImageOnly = ({ key, object }: Manifest): boolean =>
    differsOnlyInImages(before.get(key)?.stored.object ?? {}, object);
  return done
    .filter(({ manifest, action }) => action !== "orphan" && !(action === "update" && isImageOnly(manifest)))
    .map(({ manifest }) => manifest);
}

/** The same link before an edit: the one with the same target, else the one in the same field. */
function earlierForm(link: ResolvedLink, earlier: ResolvedLink[], current: ResolvedLink[]): ResolvedLink | undefined {
  const sameTarget = (a: ResolvedLink) => (b: ResolvedLink) => keyOf(a.target) === keyOf(b.target);
  // An earlier link in the same field does not count if it is still there, and has only moved down its list.
  return (
    earlier.find(sameTarget(link)) ?? earlier.find((one) => one.field === link.field && !current.some(sameTarget(one)))
  );
}

export interface BrokenLink extends ResolvedLink {
  /** What it led to before. Empty for a new link. */
  formerly: Manifest[];
  /** A sentence on what may have been meant. */
  hint?: string;
}

/** An object as a sync leaves it, and as it was. `edits` are the keys of all that the sync wrote. */
interface Versions {
  now: Manifest;
  old?: Manifest;
  edits: ReadonlySet<string>;
}

function declaresPorts({ object }: Manifest): boolean {
  return containersOf(object).some((container) => listAt(container, "ports").length);
}

/** Its one container declares one port, and answers its readiness probe there. */
function provesOnlyPort({ object }: Manifest): boolean {
  const [container, ...others] = listAt(podSpecOf(object), "containers");
  const [port, ...more] = listAt(container, "ports");
  const probed = ["httpGet", "tcpSocket"].map((how) => at(container, "readinessProbe", how, "port")).find(Boolean);
  const isForChecks = /health|metrics|probe|admin|manage/.test(String(at(port, "name")));
  return !others.length && !more.length && !isForChecks && Object.values(objectAt(port)).includes(probed ?? "");
}

/** Whether one of its other links reaches the same pods on a port that they declare. */
function hasWorkingPort(links: ResolvedLink[]): boolean {
  return links.some(({ state, target }) => state === "holds" && target.type === "pods" && target.port !== undefined);
}

function brokenIn({ now, old, edits }: Versions, before: LinkGraph, after: LinkGraph): BrokenLink[] {
  const isOwn = edits.has(now.key);
  const current = after.from(now);
  const broken = current.flatMap((link): BrokenLink[] => {
    if (link.state === "holds") return [];
    const was = earlierForm(link, old ? before.from(old) : [], current);
    const held = was && (link.state === "refused" ? was.state === "holds" : reachesTarget(was)) ? was : undefined;
    const formerly = held?.found ?? [];
    const isSame = was !== undefined && keyOf(was.target) === keyOf(link.target);
    const isBrokenByIt = held !== undefined && groundsOf(held).some(({ key }) => edits.has(key));
    if (isOwn ? isSame && !formerly.length : !isBrokenByIt) return [];
    // The target branch is taken to work. So if it lacks the same target, that target must exist outside Git.
    if ((!isSame && before.hasFailure(link)) || mayExistUnseen(after, link)) return [];
    const mayListenUndeclared = link.state === "no-port" && link.isOftenBeyondGit && link.target.type === "pods";
    const isPortKnown = (): boolean =>
      formerly.length ? link.found.some(declaresPorts) : link.found.every(provesOnlyPort) && !hasWorkingPort(current);
    if (mayListenUndeclared && !isPortKnown()) return [];
    if (link.state !== "no-target") return [{ ...link, formerly }];
    const hint = mistakeIn(after, link);
    const namespace = namespaceOfTarget(link.target);
    const staysInSight = was && namespaceOfTarget(was.target) === namespace && (isSame || !link.isOftenBeyondGit);
    return hint !== undefined || (formerly.length && staysInSight) ? [{ ...link, formerly, hint }] : [];
  });
  // A missing target is reported once, and not again for each of its ports.
  return uniqueBy(broken.toReversed(), ({ target, state }) =>
    keyOf(state === "no-target" ? { ...target, port: "" } : target),
  ).reverse();
}

/**
 * The links that an Application's sync breaks: those that held in `before` and do not in `after`, and new ones that
 * lead nowhere. A link that its own object's edit breaks is reported for that object's Application.
 */
export function brokenLinks(result: SyncResult, before: LinkGraph, after: LinkGraph): BrokenLink[] {
  const touched = touchedBy(result, before.cluster);
  const edits = new Set(touched.map(({ key }) => key));
  const dependents = touched.flatMap((manifest) =>
    before.cluster.get(manifest.key) ? before.dependentsOf(manifest) : [],
  );
  return unique([...edits, ...dependents.map(({ key }) => key)]).flatMap((key) => {
    const live = after.cluster.get(key);
    const old = before.cluster.get(key)?.stored;
    if (!live || live.terminating) return [];
    const now = live.stored;
    // Skip an old copy of a generated ConfigMap, which stays behind and which nothing reads.
    const isLeftOver = now.is("/ConfigMap") && !after.cluster.facts.declarersOf(now).length;
    const isEditedElsewhere = !edits.has(key) && old !== now && !equal(old?.object, now.object);
    return isLeftOver || isEditedElsewhere ? [] : brokenIn({ now, old, edits }, before, after);
  });
}

/** The new links of hooks that are deleted once they have run, and so are in no cluster afterwards. */
export function brokenHookLinks(changes: readonly Change[], before: LinkGraph, after: LinkGraph): BrokenLink[] {
  return changes.flatMap(({ before: old, after: now }) =>
    now && isHook(now.annotations) && syncPhases(now.annotations).length && !after.cluster.get(now.key)
      ? brokenIn({ now, old, edits: new Set([now.key]) }, before, after)
      : [],
  );
}
