import type { Plan } from "../../model/plan.ts";
import { list } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import { isUnchanged } from "./counts.ts";
import { word } from "./names.ts";
import type { Item } from "./section.ts";

/** What a low risk rests on. There is none to give for a change that deploys nothing. */
function groundsOfLowRisk({ applications }: Plan): string[] {
  if (applications.every(isUnchanged)) return [];
  const proven = applications.flatMap(({ promoted = [] }) => promoted.filter(({ toProduction }) => toProduction));
  const stages = list(unique(proven.map(({ environment }) => word(environment))));
  return [
    "every check of the manifests ran and found nothing",
    "a revert undoes it",
    ...(stages ? [`${stages} has had what production gets`] : []),
  ];
}

export function riskItems(plan: Plan): Item[] {
  const { risk, verdict } = plan;
  // An error or a gap is its own explanation, and the headline of a pass gives the reason for a high risk.
  const isExplained = risk.level === "high" && verdict !== "warn" && (verdict !== "pass" || risk.reasons.length <= 2);
  const reasons = risk.level === "low" ? groundsOfLowRisk(plan) : risk.reasons;
  return (isExplained ? [] : reasons).map((text) => ({ text, applications: [] }));
}
