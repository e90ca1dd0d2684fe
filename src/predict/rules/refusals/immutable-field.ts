import { dump } from "js-yaml";
import { DELETE_POLICY, HOOK } from "../../../model/argocd/hooks.ts";
import type { ChecklistItem } from "../../../model/checklist.ts";
import { syncItem, terminateItem } from "../../../model/checklist.ts";
import type { Json, JsonObject, Path } from "../../../model/json.ts";
import { at, equal, isObject, listAt, numberAt, stringAt } from "../../../model/json.ts";
import { startsWith, withValue } from "../../../model/path.ts";
import { code, list } from "../../../model/prose.ts";
import type { Cure } from "../../analysis/cure.ts";
import { annotating, withOptions } from "../../analysis/cure.ts";
import { foreignChartOf } from "../../analysis/origin.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { command, field, named } from "../../analysis/words.ts";
import type { ObstacleOf } from "../../argocd/trace.ts";
import { CLAIM, CRD, JOB, STATEFUL_SET } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { growthOf, STORAGE_REQUEST } from "../../cluster/kinds/persistent-volume-claim.ts";
import { kindOf } from "../../cluster/registry.ts";
import { maskSecrets } from "../../diff/secrets.ts";
import { describeViolation, violations } from "./refusal.ts";

const RECREATE = "`argocd.argoproj.io/sync-options: Force=true,Replace=true`";
const LONGEST_VALUE = 200;
const MOST_CLAIMS = 100;

function deletion({ ref }: Manifest, ...flags: string[]): string {
  return command(
    "kubectl",
    ...(ref.namespace ? ["-n", ref.namespace] : []),
    "delete",
    ref.kind.toLowerCase(),
    ref.name,
    ...flags,
  );
}

/** The fix for the cases in which recreating the object does not work. */
function specialFix({ resource, method, violation }: ObstacleOf<"violation">): string | undefined {
  if (resource.is(CRD)) {
    const keep = violation.path.includes("versions")
      ? "Keep the old version in `spec.versions`, with `storage: false`, until its objects are migrated"
      : "Keep the old value";
    return `${keep}. Argo CD never recreates a CRD.`;
  }
  if (method === "replace" && (resource.is(JOB) || resource.is(CLAIM))) {
    return `\`Replace=true\` alone is an update that drops the fields that the cluster set. Remove it${resource.is(JOB) ? `, or use ${RECREATE}` : ""}.`;
  }
  if (resource.is(CLAIM)) return "Keep the old value. For other storage, add a second claim and copy the data.";
  if (!resource.is(STATEFUL_SET)) return undefined;
  // Orphaned pods keep their labels, so a StatefulSet with another selector could neither adopt nor replace them.
  if (violation.path.includes("selector"))
    return `Keep the old selector, or after the merge run ${code(deletion(resource))} and sync. Its pods stop, and its claims stay unless its retention policy deletes them.`;
  const claims = violation.path.includes("volumeClaimTemplates")
    ? " A new template leaves the existing claims as they are, so resize those yourself, as the checklist says."
    : "";
  return `Keep the old value, or after the merge run ${code(deletion(resource, "--cascade=orphan"))} and sync. Its pods keep running.${claims}`;
}

/** A command for each existing claim whose template grows. */
function resizes({ changes }: RuleContext, resource: Manifest): ChecklistItem[] {
  const { old, now } = changes.find(({ manifest }) => manifest.key === resource.key) ?? {};
  const { namespace, name } = resource.ref;
  const first = numberAt(old, "spec", "ordinals", "start") ?? 0;
  const ordinals = Array.from(
    { length: Math.min(numberAt(old, "spec", "replicas") ?? 1, MOST_CLAIMS) },
    (_, index) => first + index,
  );
  const templatesOf = (object: Json | undefined): JsonObject[] =>
    listAt(object, "spec", "volumeClaimTemplates").filter(isObject);
  return templatesOf(now).flatMap((template): ChecklistItem[] => {
    const claim = stringAt(template, "metadata", "name") ?? "";
    const earlier = templatesOf(old).find((one) => stringAt(one, "metadata", "name") === claim);
    if (!earlier || growthOf(earlier, template) <= 0n || !ordinals.length) return [];
    const patch = JSON.stringify(withValue({}, STORAGE_REQUEST, at(template, ...STORAGE_REQUEST)));
    const claims = ordinals.map((ordinal) => `${claim}-${name}-${ordinal}`);
    const text = `Resize the existing claims of ${named(resource)}. Their StorageClass must allow that.`;
    return [
      {
        action: "resize",
        text,
        command: command("kubectl", "-n", namespace, "patch", "pvc", ...claims, "--patch", patch),
      },
    ];
  });
}

/**
 * The steps to recreate the object by hand. Their order matters: Argo CD would restore an object that is deleted before
 * the merge, and a sync before the deletion is refused.
 */
function byHand(context: RuleContext, { resource, violation }: ObstacleOf<"violation">): ChecklistItem[] {
  const { name } = context.input;
  const flags = resource.is(STATEFUL_SET) && !violation.path.includes("selector") ? ["--cascade=orphan"] : [];
  const { kind, name: own } = resource.ref;
  const text = `Delete ${named(resource)}${flags.length ? ", and keep its pods" : ""}.`;
  return [
    terminateItem(name),
    ...resizes(context, resource),
    { action: "delete", text, command: deletion(resource, ...flags), resource: { kind, name: own } },
    syncItem(name),
  ];
}

function jobCures(job: Manifest): Cure[] {
  const hook = annotating(job, { [HOOK]: "Sync", [DELETE_POLICY]: "BeforeHookCreation" });
  return [
    {
      summary: `Have ${named(job)} deleted and run again by each sync.`,
      steps: [withOptions(job, "Force=true", "Replace=true")],
    },
    { summary: `Make ${named(job)} a hook, which each sync runs again.`, steps: [hook] },
  ];
}

function fixFor(obstacle: ObstacleOf<"violation">, isForeign: boolean): string {
  const { resource } = obstacle;
  const special = specialFix(obstacle);
  if (special) return special;
  if (isForeign)
    return `If the chart has a value that keeps the old one, set that. Otherwise, after the merge run ${code(deletion(resource))} and sync, which creates it anew.`;
  if (resource.is(JOB)) return `Make the Job a hook, give it a new name, or have it recreated with ${RECREATE}.`;
  return `Restore the field, give the ${resource.ref.kind} a new name, or have it deleted and recreated with ${RECREATE}. That means downtime. Take it off again in the next change, or every later sync recreates it too.`;
}

const MOST_PARTS = 3;

/** "It changes from `a` to `b`.", narrowed to the parts that differ where the whole is too long to read. */
function oldAndNew({ changes }: RuleContext, { resource, violation }: ObstacleOf<"violation">): string {
  const change = changes.find(({ manifest }) => manifest.key === resource.key);
  if (!change?.old || !change.now || (resource.is("/Secret") && violation.path[0] !== "type")) return "";
  const text = (side: Json | undefined, path: Path): string | undefined => {
    const value = at(side, ...path);
    if (value === undefined || typeof value === "string") return value;
    return dump(value, { flowLevel: 0, sortKeys: true, lineWidth: -1 }).trim();
  };
  const show = (value: string | undefined): string => {
    if (value === undefined) return "unset";
    return value.length > LONGEST_VALUE ? "a long value" : code(value || '""');
  };
  const [old, now] = [maskSecrets(change.old, change.now, "old"), maskSecrets(change.now, change.old, "new")];
  const fromTo = (path: Path): string => `from ${show(text(old, path))} to ${show(text(now, path))}`;
  if (equal(at(change.old, ...violation.path), at(change.now, ...violation.path))) return "";
  const parts = change.paths.filter((path) => path.length > violation.path.length && startsWith(path, violation.path));
  const isShort = [change.old, change.now].every((side) => (text(side, violation.path) ?? "").length <= LONGEST_VALUE);
  if (isShort || parts.length === 0) return ` It changes ${fromTo(violation.path)}.`;
  const described = parts.map((path) => `${field(resource, path)} ${fromTo(path)}`);
  return ` This changes ${list(described, MOST_PARTS)}.`;
}

export const immutableField: Rule = {
  id: "immutable-field",
  severity: "error",
  summary: "An immutable field changes",
  reason:
    "The API server refuses the update. Argo CD's dry run misses that, so the sync fails halfway, with other resources applied.",
  fix: `Restore the field, rename the resource, or have it recreated with ${RECREATE}.`,
  *check(context) {
    for (const obstacle of violations(context, "immutable")) {
      const { resource, violation, certainty } = obstacle;
      const unless = violation.likely
        ? " The sync succeeds only if the live object already has the new value."
        : resource.is(JOB)
          ? " The sync succeeds if `ttlSecondsAfterFinished` has deleted the old Job by then."
          : "";
      const more = `${oldAndNew(context, obstacle)}${certainty === "likely" ? unless : ""}`;
      const isForeign = foreignChartOf(context, resource) !== undefined;
      // Offer a deletion by hand only where it loses no data, and there is no better way.
      const goesByHand =
        certainty === "certain" &&
        (resource.is(STATEFUL_SET) || (isForeign && !specialFix(obstacle))) &&
        !kindOf(resource.ref).destroys?.(resource, context.before);
      yield {
        ...describeViolation(context, obstacle, `${named(resource)} cannot be updated`, more),
        fix: fixFor(obstacle, isForeign),
        cures: resource.is(JOB) ? jobCures(resource) : undefined,
        checklist: goesByHand ? byHand(context, obstacle) : undefined,
        needsNoEdit: true,
      };
    }
  },
};
