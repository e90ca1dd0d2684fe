import type { ApplicationPlan, Plan, Sync } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { having } from "../../model/rule.ts";
import { type Group, groupBy, unique } from "../../util/group.ts";
import { countsOf, hasError, isIdle, isUnchanged } from "./counts.ts";
import { hasEnvironment, word } from "./names.ts";

export interface Cell {
  text: string;
  /** `bad` is certain to go wrong. `unsure` was not checked in full. */
  tone?: "bad" | "unsure";
}

export interface Row {
  applications: ApplicationPlan[];
  cells: Cell[];
}

export const LEGEND = "`+` created, `~` updated, `±` replaced, `−` deleted";

function hasEnvironments({ applications }: Plan): boolean {
  return applications.some(hasEnvironment);
}

export function columnsOf(plan: Plan): string[] {
  return [...(hasEnvironments(plan) ? ["Environment"] : []), "Application", "On merge", "Changes", "Outcome", "Revert"];
}

/** Those that need a reviewer most come first. */
function byUrgency(plan: Plan): ApplicationPlan[] {
  return plan.applications.toSorted(
    (a, b) => urgency(b) - urgency(a) || (a.rollout?.step ?? 0) - (b.rollout?.step ?? 0),
  );
}

export function rowForEach(plan: Plan): { application: ApplicationPlan; cells: Cell[] }[] {
  const withEnvironment = hasEnvironments(plan);
  return byUrgency(plan).map((application) => ({ application, cells: rowOf([application], withEnvironment, 1).cells }));
}

/**
 * Applications of which the table would say the same share a row, and those with no change get none. Where that leaves
 * more than `most` rows, so do those that differ only in how much they change.
 */
export function sharedRows(plan: Plan, most: number, mostNames = 2): Row[] {
  const withEnvironment = hasEnvironments(plan);
  const active = byUrgency(plan).filter((application) => !isIdle(application));
  const fate = (each: ApplicationPlan): string =>
    [each.change, urgency(each), onMerge(each), outcome(each).text, each.goingBack.summary].join("\0");
  const exact = groupBy(active, (each) => `${fate(each)}\0${changes([each])}`);
  return (exact.length > most ? groupBy(active, fate) : exact).map((group) => rowOf(group, withEnvironment, mostNames));
}

const presence = { added: " (new)", changed: "", removed: " (removed)" };

function rowOf(applications: Group<ApplicationPlan>, withEnvironment: boolean, mostNames: number): Row {
  const [first] = applications;
  const environments = unique(applications.filter(hasEnvironment).map(({ environment }) => word(environment)));
  const names = unique(applications.map(({ name }) => code(name)));
  const each = unique(applications.map((application) => changes([application])));
  const isCounted = applications.length > 1 && /\d/.test(each.join());
  const changed = each.length > 1 ? changes(applications) : each.join();
  return {
    applications,
    cells: [
      ...(withEnvironment ? [{ text: list(environments, mostNames) }] : []),
      { text: `${list(names, mostNames)}${presence[first.change]}` },
      { text: onMerge(first) },
      { text: isCounted ? `${each.length > 1 ? "in all" : "each"} ${changed}` : changed },
      outcome(first),
      { text: first.goingBack.summary },
    ],
  };
}

function urgency(application: ApplicationPlan): number {
  if (hasError(application)) return 4;
  if (application.checked !== "fully") return 3;
  if (isUnchanged(application)) return 0;
  return application.findings.some(({ severity }) => severity === "warning") ? 2 : 1;
}

const triggers = {
  automatic: "syncs by itself",
  manual: "waits for a manual sync",
  none: "no sync",
  unknown: "unknown",
};

/** Whether the part that rendered is unchanged, so that only the part that did not could start a sync. */
function changesUnseen(application: ApplicationPlan): boolean {
  const { checked, sync } = application;
  return checked === "partly" && sync.trigger === "none" && sync.outcome === "succeeds" && isUnchanged(application);
}

function onMerge(application: ApplicationPlan): string {
  const { sync, policy, change, checked, promotion } = application;
  if (application.findings.some(having("held-up"))) return "waits behind a stuck sync";
  if (promotion) return `goes out on promotion to ${code(promotion)}`;
  if ((checked === "no" && sync.trigger === "unknown") || changesUnseen(application)) return "unknown";
  const trigger = change === "removed" && sync.trigger === "automatic" ? "is deleted" : triggers[sync.trigger];
  return `${trigger}${policy.assumed ? " (assumed)" : ""}${sync.why ? `: ${sync.why}` : ""}`;
}

function changes(applications: Group<ApplicationPlan>): string {
  const counts = countsOf(applications);
  const signs = Object.entries({ "+": counts.create, "~": counts.update, "±": counts.recreate, "−": counts.delete })
    .filter(([, count]) => count > 0)
    .map(([sign, count]) => `${sign}${count}`);
  const parts = [
    ...(signs.length > 0 ? [code(signs.join(" "))] : []),
    ...(counts.orphan > 0 ? [`${counts.orphan} left running`] : []),
    ...(counts.relabel > 0 ? [`${counts.relabel} only relabelled`] : []),
  ];
  if (parts.length > 0) return parts.join(", ");
  const [{ checked, sync, diffs, change }] = applications;
  if (checked !== "fully" || sync.outcome !== "succeeds") return "unknown";
  if (diffs.length === 0) return "none";
  if (change === "removed" && sync.trigger !== "none") return "counted under another Application";
  return diffs.every(({ hook }) => hook) ? "hooks only" : "not applied";
}

function outcome(application: ApplicationPlan): Cell {
  const { sync, checked, findings } = application;
  const partly = checked === "partly" ? ", partly checked" : "";
  if (sync.outcome === "fails" || sync.outcome === "hangs") return { text: stop(sync) + partly, tone: "bad" };
  if (sync.resources.some(({ losesData }) => losesData)) return { text: `deletes data${partly}`, tone: "bad" };
  if (findings.some((each) => having("destroys-data")(each) && each.severity === "error"))
    return { text: `deletes its resources${partly}`, tone: "bad" };
  if (checked === "no" || changesUnseen(application)) return { text: "not checked", tone: "unsure" };
  const text = sync.outcome === "succeeds" && sync.trigger === "none" ? "nothing runs" : sync.outcome;
  if (hasError(application)) return { text: `${text}, but has an error`, tone: "bad" };
  const isWarned = text === "succeeds" && findings.some(({ severity, side }) => severity === "warning" && !side);
  return { text: `${text}${isWarned ? ", but has a warning" : ""}${partly}`, tone: partly ? "unsure" : undefined };
}

function stop({ outcome, steps }: Sync): string {
  const step = steps.find(({ state }) => state === outcome);
  if (!step) return outcome;
  const hasWaves =
    step.wave !== 0 || (step.phase === "Sync" && steps.some(({ phase, wave }) => phase === "Sync" && wave !== 0));
  return `${outcome} in ${step.phase}${hasWaves ? `, wave ${step.wave}` : ""}`;
}
