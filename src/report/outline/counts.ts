import { refKey } from "../../model/kube/ref.ts";
import type { Action, ApplicationPlan } from "../../model/plan.ts";
import { having } from "../../model/rule.ts";

/** What the merge does. `relabel` is an update of nothing but a version label, and is not among the `update`s. */
export type Counts = Record<Action | "relabel" | "unchecked" | "partly" | "unchanged", number>;

/** Always in this order, so that a reader knows where to look. */
export const COUNT_WORDS: Readonly<Record<keyof Counts, string>> = {
  unchanged: "with no change",
  unchecked: "not checked",
  partly: "partly checked",
  create: "to create",
  update: "to update",
  recreate: "to replace",
  delete: "to delete",
  orphan: "left running",
  relabel: "with only a new version label",
};

export const COUNT_KINDS = Object.keys(COUNT_WORDS) as (keyof Counts)[];

export function hasError(application: ApplicationPlan): boolean {
  return application.findings.some(({ severity, side }) => severity === "error" && side !== "revert");
}

export function isUnchanged({ change, diffs, sync }: ApplicationPlan): boolean {
  return change === "changed" && diffs.length === 0 && sync.resources.length === 0;
}

/**
 * Whether the table leaves it out, as nothing happens to it. A pinned one keeps its row, since the author expected a
 * change.
 */
export function isIdle(application: ApplicationPlan): boolean {
  const { checked, sync, findings } = application;
  const isQuiet = !hasError(application) && !findings.some(having("may-change"));
  return (
    isUnchanged(application) && checked === "fully" && sync.trigger === "none" && sync.outcome === "succeeds" && isQuiet
  );
}

export function countsOf(applications: readonly ApplicationPlan[]): Counts {
  const among = (test: (application: ApplicationPlan) => boolean): number => applications.filter(test).length;
  const counts: Counts = {
    ...{ create: 0, update: 0, recreate: 0, delete: 0, orphan: 0, relabel: 0 },
    unchanged: among(isIdle),
    unchecked: among(({ checked }) => checked === "no"),
    partly: among(({ checked }) => checked === "partly"),
  };
  for (const { sync, diffs } of applications) {
    const relabelled = new Set(diffs.filter(({ versionLabelsOnly }) => versionLabelsOnly).map(refKey));
    for (const each of sync.resources)
      counts[each.action === "update" && relabelled.has(refKey(each)) ? "relabel" : each.action]++;
  }
  return counts;
}
