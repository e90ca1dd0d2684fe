import { isHook, isSkipped } from "../../model/argocd/hooks.ts";
import { automationOf } from "../../model/argocd/options.ts";
import { at, equal, isObject, type JsonObject } from "../../model/json.ts";
import { startsWith, withValue } from "../../model/path.ts";
import type { Drift, LiveReport } from "../../model/plan.ts";
import { HIDDEN } from "../../model/secrets/hide.ts";
import { ignoredPaths } from "../argocd/ignore.ts";
import { type Field, fieldsOf, isSameValue } from "../cluster/api/fields.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { normalize } from "../cluster/api/normalize.ts";
import type { Type } from "../cluster/api/type.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import { managersOf } from "../cluster/state/managed-fields.ts";
import { unstablePaths } from "../diff/noise.ts";
import { ARGO_CD_MANAGER } from "../simulate/observe.ts";
import type { RuleContext } from "./rule-context.ts";

/** What Kubernetes' own controllers add is bookkeeping, as is the note that `kubectl` leaves of a restart. */
const KUBERNETES = /^(kube-(controller-manager|scheduler|apiserver)|kubelet|k3s|clusterrole-aggregation-controller)$/;
const BOOKKEEPING =
  /^metadata\.(finalizers|ownerReferences)|kubectl\.kubernetes\.io\/restartedAt|\.spec\.serviceAccount$|^apiVersion$|argocd\.argoproj\.io\/[\w-]*refresh|notified\.notifications\.argoproj\.io|^operation\./;
const LONGEST_VALUE = 120;

function isDefault({ path, value }: Field, object: JsonObject, type: Type | undefined): boolean {
  const rest = withValue(object, path, undefined);
  return isObject(rest) && equal(at(normalize(rest, type), ...path), value);
}

/** `env[X].name` only repeats the item's key. */
function isItemKey(name: string, { value }: Field): boolean {
  return name.endsWith(`[${value}].name`);
}

function show(manifest: Manifest, field: Field | undefined): string | undefined {
  if (!field) return undefined;
  if (manifest.is("/Secret") && field.path[0] !== "type") return HIDDEN;
  return typeof field.value === "string" ? field.value : JSON.stringify(field.value);
}

/** How one live object differs from the target branch: by someone's hand, or by merges that were never synced. */
function compare(context: RuleContext, declared: Manifest, live: LiveObject): { drift: Drift[]; isBehind: boolean } {
  const type = context.before.typeOf(declared);
  const spell = (object: JsonObject): Map<string, Field> =>
    fieldsOf(normalize(object, type, { withoutDefaults: true }), type);
  const inGit = spell(declared.object);
  const actual = fieldsOf(live.stored.object, type);
  const applied = live.lastApplied && spell(live.lastApplied.object);
  const later = fieldsOf(context.after.get(declared.key)?.stored.object ?? {}, type);
  const application = context.input.base?.object ?? context.application;
  const ignored = ignoredPaths({ ...context, application }, live.stored.object, live, normalize(declared.object, type));
  const unstable = context.renders.base?.status === "rendered" ? unstablePaths(context.renders.base, declared) : [];
  const result = { drift: [] as Drift[], isBehind: false };

  for (const name of [...new Set([...inGit.keys(), ...actual.keys()])].sort()) {
    const wanted = inGit.get(name);
    const found = actual.get(name);
    const field = found ?? wanted;
    if (
      !field ||
      isSameValue(wanted, found) ||
      BOOKKEEPING.test(name) ||
      equal(field.value, {}) ||
      unstable.some((prefix) => startsWith(field.path, prefix))
    )
      continue;
    const managers = found ? managersOf(live, found.path) : [];
    const [manager] = managers.some((one) => ARGO_CD_MANAGER.test(one)) ? [] : managers;
    const wasApplied = applied?.get(name);
    const isByHand = manager !== undefined || (!!wasApplied && !isSameValue(wasApplied, found) && !managers.length);
    if (!isByHand) result.isBehind ||= wanted !== undefined || wasApplied !== undefined;
    if (!isByHand || isItemKey(name, field)) continue;
    // An empty field is no drift: a Go client that writes an object back spells out fields that have no value.
    if (!wanted && (found?.value === "" || found?.value === null || equal(found?.value, []))) continue;
    if (!wanted && (!found || KUBERNETES.test(manager ?? "") || isDefault(found, live.stored.object, type))) continue;
    const heals =
      wanted && automationOf(application)?.selfHeal && !ignored.some((prefix) => startsWith(field.path, prefix));
    const fate = heals ? "self-healed" : isSameValue(found, later.get(name)) ? "kept" : "overwritten";
    result.drift.push({
      resource: declared.ref,
      field: name,
      declared: show(declared, wanted),
      live: show(declared, found),
      manager,
      fate,
    });
  }
  return result;
}

/** `scrub` takes Secret values out of a text, before it is cut short. */
export function driftOf(
  context: RuleContext,
  scrub: (text: string) => string = (text) => text,
): Pick<LiveReport, "drift" | "ridesAlong"> {
  const { base, before, id, input } = context;
  const report: Pick<LiveReport, "drift" | "ridesAlong"> = { drift: [], ridesAlong: [] };
  if (!input.live?.checked) return report;
  const brief = (text: string | undefined): string | undefined =>
    text && scrub(text).replace(new RegExp(`^(.{${LONGEST_VALUE}}).+$`, "s"), "$1…");
  const targets = base.targets.filter(({ annotations }) => !isHook(annotations) && !isSkipped(annotations));
  for (const declared of targets) {
    const live = before.get(declared.key);
    const { drift, isBehind } = live ? compare(context, declared, live) : { drift: [], isBehind: true };
    report.drift.push(
      ...drift.map((entry) => ({ ...entry, declared: brief(entry.declared), live: brief(entry.live) })),
    );
    const isStillWanted = context.head.targets.some(({ key }) => key === declared.key);
    if (isBehind && isStillWanted) report.ridesAlong.push({ ...declared.ref, action: live ? "update" : "create" });
  }
  const known = new Set([...targets, ...context.head.targets].map(({ key }) => key));
  for (const { stored } of before.trackedBy(id)) {
    if (!known.has(stored.key) && !isHook(stored.annotations))
      report.ridesAlong.push({ ...stored.ref, action: "prune" });
  }
  return report;
}
