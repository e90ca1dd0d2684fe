import { equal } from "../../model/json.ts";
import { differsOnlyInImages } from "../../model/kube/pods.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { LinkTarget } from "../cluster/kinds/link.ts";
import { kindOf, LINKING_KINDS } from "../cluster/registry.ts";
import type { ClusterState, LiveObject } from "../cluster/state/cluster.ts";
import type { ResolvedLink } from "./links.ts";
import { linksOf, looksMistaken } from "./links.ts";
import type { SyncResult } from "./sync-result.ts";

/** The effects that can make or break a link. A new image cannot. */
function touchedBy({ done }: SyncResult, before: ClusterState): Manifest[] {
  const isImageOnly = ({ key, object }: Manifest): boolean =>
    differsOnlyInImages(before.get(key)?.stored.object ?? {}, object);
  return done
    .filter(({ manifest, action }) => action !== "orphan" && !(action === "update" && isImageOnly(manifest)))
    .map(({ manifest }) => manifest);
}

function namespaceOf(target: LinkTarget): string {
  return target.type === "object" ? target.ref.namespace : target.namespace;
}

/** The same link before an edit: one with the same target, else the one in the same place. */
function earlierForm(link: ResolvedLink, earlier: ResolvedLink[], current: ResolvedLink[]): ResolvedLink | undefined {
  const sameTarget = (a: ResolvedLink) => (b: ResolvedLink) => keyOf(a.target) === keyOf(b.target);
  // An item that has only moved down its list is no earlier form of the new item in its place.
  return (
    earlier.find(sameTarget(link)) ?? earlier.find((one) => one.field === link.field && !current.some(sameTarget(one)))
  );
}

export interface BrokenLink extends ResolvedLink {
  /** What it led to before. Empty for a new link. */
  formerly: Manifest[];
}

/**
 * The links that an Application's sync breaks: those that held in `before` and do not in `after`, and new ones that
 * lead nowhere. An object's own edit is its Application's to answer for.
 */
export function brokenLinks(result: SyncResult, before: ClusterState, after: ClusterState): BrokenLink[] {
  const touched = touchedBy(result, before);
  if (!touched.length) return [];
  const keys = new Set(touched.map(({ key }) => key));
  const namespaces = new Set(touched.map(({ ref }) => ref.namespace));
  // A link that leaves its own namespace spells out the other one, so most objects need not be parsed.
  const mayLeadHere = ({ stored: { ref, content } }: LiveObject): boolean =>
    namespaces.has(ref.namespace) || [...namespaces].some((namespace) => content.mentions(namespace));
  const linking = LINKING_KINDS.flatMap((kind) => after.ofKind(kind)).filter(mayLeadHere);
  return linking.flatMap(({ stored: from, terminating }) => {
    const old = before.get(from.key)?.stored;
    const isOwn = keys.has(from.key);
    const isUnchanged = old !== undefined && (old === from || equal(old.object, from.object));
    const mayBeReached = (): boolean =>
      kindOf(from.ref)
        .links?.(from)
        .some(({ target }) => namespaces.has(namespaceOf(target))) ?? false;
    if (terminating || !(isOwn || (isUnchanged && mayBeReached()))) return [];
    const current = linksOf(after, from);
    const earlier = old ? linksOf(before, old) : [];
    const broken = current.flatMap((link) => {
      if (link.state === "holds" || link.state === "unknown") return [];
      const was = earlierForm(link, earlier, current);
      if (was?.state === "holds")
        return isOwn || was.found.some(({ key }) => keys.has(key)) ? { ...link, formerly: was.found } : [];
      const isNew = isOwn && (!was || keyOf(was.target) !== keyOf(link.target));
      return isNew && (link.state === "no-port" || looksMistaken(after, link)) ? { ...link, formerly: [] } : [];
    });
    // A selector that finds nothing takes its ports along.
    return uniqueBy(broken.toReversed(), ({ target, state }) =>
      keyOf(state === "no-target" ? { ...target, port: "" } : target),
    ).reverse();
  });
}
