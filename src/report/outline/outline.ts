import { refKey } from "../../model/kube/ref.ts";
import type { Action, Plan } from "../../model/plan.ts";
import { code, plural } from "../../model/prose.ts";
import { resourceItems, versionItems } from "./changes.ts";
import { checklistItems } from "./checklist.ts";
import { diffItems } from "./diffs.ts";
import { findingItems, remarkItems } from "./findings.ts";
import { anywayItems, liveItems } from "./live.ts";
import { locator, matchesFocus } from "./names.ts";
import type { ReportOptions } from "./options.ts";
import { orderItems, revertItems, rolloutItems } from "./order.ts";
import { promotionItems } from "./promotion.ts";
import { riskItems } from "./risk.ts";
import type { Item, Section, SectionId } from "./section.ts";
import { uncheckedItems } from "./unchecked.ts";
import { upgradeItems } from "./upgrades.ts";

/** All that follows the verdict and the table, in reading order. The formats differ in layout alone. */
export function outline(plan: Plan, options: ReportOptions): Section[] {
  const { focus } = options;
  const where = locator(plan);
  const findings = findingItems(plan, where, options);
  const detailed = plan.applications.filter((application) => focus === undefined || matchesFocus(application, focus));
  const folded = focus === undefined;
  const having = (wanted: Action): Item[] =>
    resourceItems(plan, where, ({ sync }) => sync.resources.filter(({ action }) => action === wanted));
  const prunable = resourceItems(plan, where, ({ sync }) => sync.prunable);
  const orphaned = resourceItems(plan, where, ({ sync }) => {
    const listedApart = new Set(sync.prunable.map(refKey));
    return sync.resources.filter((each) => each.action === "orphan" && !listedApart.has(refKey(each)));
  });
  const assumptions = plan.assumptions.map((text) => ({ text, applications: [] }));
  const silenced = plan.silenced.map(({ rule, reason, count }) => ({
    text: `${plural(count, "finding")} of ${code(rule)}: ${reason}`,
    applications: [],
  }));

  return [
    entries("errors", "Errors", findings.error, false),
    entries("unchecked", "Not checked", uncheckedItems(plan, where), false),
    lines("deleted", "Deleted", having("delete")),
    lines("replaced", "Replaced (deleted, then created again)", having("recreate")),
    lines("orphaned", "Left running, though gone from Git", orphaned),
    lines("prunable", "Left running, unless someone syncs with prune", prunable),
    entries("warnings", "Warnings", findings.warning, false),
    entries("checklist", "Checklist", checklistItems(plan), false),
    lines("anyway", "With or without this change", anywayItems(plan)),
    lines("remarks", "Worth a look", remarkItems(plan, where)),
    lines("rollout", "Progressive sync", rolloutItems(plan.applications, where)),
    lines("charts", "Charts", versionItems(plan, where, "charts")),
    lines("images", "Images", versionItems(plan, where, "images")),
    lines("promotion", "Promotion", promotionItems(plan)),
    entries("upgrades", "What the chart upgrade changes", upgradeItems(detailed, where), folded),
    entries("notes", "Notes", findings.note, true),
    entries("diff", "Diff", diffItems(detailed, where, options.isWhole ?? false), folded),
    entries("order", "Sync order", orderItems(detailed, where), folded),
    entries("live", "In the cluster now", liveItems(detailed, where), folded),
    entries("revert", "How to revert", revertItems(plan, detailed, where, options), folded),
    lines("risk", `Why the risk is ${plan.risk.level}`, riskItems(plan), true),
    lines("assumptions", "Assumptions", assumptions, true),
    lines("silenced", "Silenced", silenced, true),
  ].filter(({ items }) => items.length > 0);
}

/** What a reviewer must read first: the errors, else what keeps the plan from being complete, else the warnings. */
export function gravest(sections: Section[]): Section | undefined {
  return sections.find(({ id }) => id === "errors" || id === "unchecked" || id === "warnings");
}

function entries(id: SectionId, title: string, items: Item[], folded: boolean): Section {
  return { id, title, shape: "entries", folded, items };
}

function lines(id: SectionId, title: string, items: Item[], folded = false): Section {
  return { id, title, shape: "lines", folded, items };
}
