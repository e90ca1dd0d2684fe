import { applicationId } from "../../model/ids.ts";
import { type Ref, refKey } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { keyOf } from "../../util/hash.ts";

/** A finding, with the Application that has it. */
export interface Raised {
  finding: Finding;
  application?: ApplicationPlan;
}

export function raisedIn({ findings, applications }: Plan): Raised[] {
  return [
    ...findings.map((finding) => ({ finding })),
    ...applications.flatMap((application) => application.findings.map((finding) => ({ finding, application }))),
  ].filter(({ finding }) => finding.severity !== "note");
}

export function newIn(after: Plan, before: Plan): Raised[] {
  const known = new Set(raisedIn(before).map(({ finding: { id, severity } }) => `${id} ${severity}`));
  const errors = new Set(raisedIn(before).flatMap(({ finding: { id, severity } }) => (severity === "error" ? id : [])));
  return raisedIn(after).filter(({ finding: { id, severity } }) => !known.has(`${id} ${severity}`) && !errors.has(id));
}

/** The kinds in which correcting a typo could give someone a right, or let something through. */
const GUARDS = /Role|Binding|Policy|Constraint|AppProject|Quota|LimitRange|Webhook/;

const writes = ({ sync }: ApplicationPlan): string[] => sync.resources.map(refKey);

function losesMore(old: ApplicationPlan | undefined, now: ApplicationPlan): boolean {
  const doomed = (plan?: ApplicationPlan): string[] =>
    plan?.sync.resources.filter(({ action, losesData }) => losesData || action === "delete").map(refKey) ?? [];
  return doomed(now).some((key) => !doomed(old).includes(key));
}

/** Whether the author's change still happens with the fix. An object in `mended` may go back to what it was. */
function keepsChange(old: ApplicationPlan, now: ApplicationPlan | undefined, mended: ReadonlySet<string>): boolean {
  const own = old.diffs.filter((diff) => !mended.has(refKey(diff)));
  if (!now) return own.length === 0;
  const diffs = new Map(now.diffs.map((diff) => [refKey(diff), diff]));
  const [wrote, writesNow] = [writes(old), writes(now)];
  const stillSyncs = now.sync.trigger !== "none" || old.sync.trigger === "none" || own.length === 0;
  return (
    stillSyncs &&
    own.every((diff) => {
      const next = diffs.get(refKey(diff));
      return (
        next?.change === diff.change && (next.hook || !wrote.includes(refKey(diff)) || writesNow.includes(refKey(diff)))
      );
    })
  );
}

const byId = ({ applications }: Plan): Map<string, ApplicationPlan> =>
  new Map(applications.map((one) => [applicationId(one), one]));

function editedIn(old: ApplicationPlan | undefined, now: ApplicationPlan): ApplicationPlan["diffs"] {
  const patches = new Set(old?.diffs.map((diff) => keyOf(diff)));
  return now.diffs.filter((diff) => !patches.has(keyOf(diff)));
}

/** Whether edits that cure these findings do no harm. `areSlips`: they only correct the author's typos. */
export function isHarmless(before: Plan, after: Plan, cured: Raised[], areSlips: boolean): boolean {
  if (after.ledger.gaps.length > before.ledger.gaps.length || keyOf(after.silenced) !== keyOf(before.silenced))
    return false;
  const [olds, news] = [byId(before), byId(after)];
  const mended = new Set(
    areSlips ? cured.flatMap(({ finding: { resource } }) => (resource ? refKey(resource) : [])) : [],
  );
  for (const [id, now] of news) {
    const old = olds.get(id);
    if (losesMore(old, now) || (areSlips && editedIn(old, now).some(({ kind }) => GUARDS.test(kind)))) return false;
  }
  return [...olds].every(([id, old]) => keepsChange(old, news.get(id), mended));
}

/**
 * The Applications that edits change, though they have none of the cured findings. They are "alike" if the pull request
 * changes the same resource in each, as through a shared template.
 */
export function bystandersOf(before: Plan, after: Plan, cured: Raised[]): "none" | "alike" | "unrelated" {
  const olds = byId(before);
  const ailing = new Set(cured.flatMap(({ application }) => (application ? applicationId(application) : [])));
  const bystanders = [...byId(after)].filter(([id, now]) => {
    const edited = editedIn(olds.get(id), now);
    // A parent that only deploys the edited Application is no bystander.
    return !ailing.has(id) && (edited.length ? edited.some(({ group }) => group !== "argoproj.io") : !olds.has(id));
  });
  if (bystanders.length === 0) return "none";
  const isCured = ({ kind, name }: Ref): boolean =>
    cured.some(({ finding: { resource } }) => resource?.kind === kind && resource.name === name);
  return bystanders.every(([id]) => olds.get(id)?.diffs.some(isCured)) ? "alike" : "unrelated";
}
