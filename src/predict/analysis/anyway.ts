import { refKey } from "../../model/kube/ref.ts";
import { plural } from "../../model/prose.ts";
import { driftOf } from "./drift.ts";
import type { Effect } from "./effects.ts";
import { losesData } from "./losses.ts";
import { isSpecChanged } from "./root.ts";
import type { RuleContext } from "./rule-context.ts";
/** What a sync does with or without this change. */
export interface Anyway {
  /** The keys of the objects that it writes all the same. */
  keys: ReadonlySet<string>;
  /** The change makes no difference to the Application. */
  isAll: boolean;
  /** In a few words. Undefined where nothing happens. */
  what?: string;
}

/**
 * What would happen without this change too. Overwriting a fix by hand, or deleting data, counts as the change's own.
 */
export function anywayOf(context: RuleContext): Anyway {
  const { merge, withoutChange, changes, input, renders } = context;
  if (!withoutChange) return { keys: new Set(), isAll: false };
  const own = new Set([
    ...changes.map(({ manifest }) => manifest.key),
    ...driftOf(context).drift.flatMap(({ resource, fate }) => (fate === "overwritten" ? refKey(resource) : [])),
  ]);
  const isEdited = changes.length > 0 || isSpecChanged(context);
  const comesAnyway = (effect: Effect): boolean =>
    !own.has(effect.manifest.key) &&
    !(isEdited && losesData(effect, merge)) &&
    withoutChange.effects.some(
      ({ manifest, action }) => manifest.key === effect.manifest.key && action === effect.action,
    );
  const effects = merge.effects.filter(comesAnyway);
  const isSeen = renders.head?.status === "rendered" && !renders.head.partial;
  const isAll =
    !isEdited &&
    (isSeen || input.selection !== "affected") &&
    merge.effects.every((effect) => !effect.listed || effects.includes(effect)) &&
    merge.outcome === withoutChange.outcome;
  return {
    keys: new Set(effects.map(({ manifest }) => manifest.key)),
    isAll,
    what: isAll ? inWords(context, effects) : undefined,
  };
}

function inWords({ merge, input: { live } }: RuleContext, effects: Effect[]): string | undefined {
  if (merge.trace.queued) return "has a sync that is stuck";
  if (merge.outcome === "fails" || (live?.checked && live.operation?.failed.length)) return "has a sync that fails";
  if (merge.outcome === "hangs") return "has a sync that hangs";
  const pending = effects.filter(({ listed, action }) => listed && action !== "orphan").length;
  if (!pending) return undefined;
  return merge.trigger === "manual" ? "waits for a manual sync" : `applies ${plural(pending, "earlier change")}`;
}
