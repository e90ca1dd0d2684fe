import type { Action, ApplicationPlan, Plan } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import { type Cause, causes } from "./causes.ts";
import { environmentsOf } from "./names.ts";
import { clip, shortCommit } from "./text.ts";

export function hasError(application: ApplicationPlan): boolean {
  return application.findings.some(({ severity, side }) => severity === "error" && side !== "revert");
}

export function isUnchanged({ change, diffs, sync }: ApplicationPlan): boolean {
  return change === "changed" && diffs.length === 0 && sync.resources.length === 0;
}

/** The verdict and its reason, in one line. */
export function headline(plan: Plan): string {
  const found = causes(plan);
  const count = (severity: string): number => found.filter(({ finding }) => finding.severity === severity).length;
  switch (plan.verdict) {
    case "fail":
      return `${failure(plan, found[0])}${count("error") > 1 ? ` (${plural(count("error"), "error")})` : ""}`;
    case "incomplete": {
      const unchecked = plan.applications.filter(({ checked }) => checked !== "fully");
      if (unchecked.length === 0) return "part of this change was not checked";
      const partly = unchecked.some(({ checked }) => checked === "partly");
      return `${plural(unchecked.length, "Application")} not checked${partly ? " in full" : ""}`;
    }
    case "warn":
      return `${plural(count("warning"), "warning")} to review`;
    case "pass":
      if (plan.applications.length === 0) return "no Application is affected";
      return plan.applications.every(isUnchanged) ? "no changes to what is deployed" : "no problems found";
  }
}

function failure(plan: Plan, first: Cause | undefined): string {
  const broken = plan.applications.filter(hasError);
  const hanging = broken.filter(({ sync }) => sync.outcome === "hangs");
  const failing = broken.filter(({ sync }) => sync.outcome === "fails" && sync.trigger !== "none");
  const damage = broken.flatMap(({ findings }) => findings).find(({ rule }) => rule === "half-applied");
  const leaving = damage ? `, and then ${clip(damage.title, 120)}` : "";
  if (hanging.length > 0) return `the sync will hang${within(hanging)}${leaving}`;
  if (failing.length > 0) return `the sync will fail${within(failing)}${leaving}`;
  return first ? `${clip(first.finding.title.replace(/\.$/, ""), 200)}${within(first.applications)}` : "blocked";
}

/** Where nothing tells the environments apart, "in default" would say less than the Applications' names. */
function within(applications: ApplicationPlan[]): string {
  if (applications.length === 0) return "";
  const unnamed = applications.every(({ environment }) => environment === "default" || environment === "");
  return ` in ${unnamed ? list(unique(applications.map(({ name }) => code(name)))) : environmentsOf(applications)}`;
}

export function countActions(applications: readonly ApplicationPlan[]): Record<Action, number> {
  const counts = { create: 0, update: 0, recreate: 0, delete: 0, orphan: 0 };
  for (const { sync } of applications) for (const { action } of sync.resources) counts[action]++;
  return counts;
}

/** Always in the same order, so that a reader knows where to look. */
export function totals(plan: Plan): string {
  const counts = countActions(plan.applications);
  const parts: [number, string][] = [
    [counts.create, "to create"],
    [counts.update, "to update"],
    [counts.recreate, "to replace"],
    [counts.delete, "to delete"],
    [counts.orphan, "left running"],
    [plan.applications.filter(({ checked }) => checked === "no").length, "not checked"],
    [plan.applications.filter(({ checked }) => checked === "partly").length, "partly checked"],
    [plan.silenced.reduce((sum, { count }) => sum + count, 0), "silenced"],
  ];
  return [
    plural(plan.applications.length, "Application"),
    ...parts.filter(([count]) => count > 0).map(([count, what]) => `${count} ${what}`),
    `commit ${code(shortCommit(plan.commits.head))} into ${code(plan.targetBranch)}`,
  ].join(" · ");
}
