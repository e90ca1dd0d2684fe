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
  // Give no reasons for a high risk where the heading, an error or a gap has given them already.
  const isExplained = risk.level === "high" && verdict !== "warn" && (verdict !== "pass" || risk.reasons.length <= 2);
  const reasons = risk.level === "low" ? groundsOfLowRisk(plan) : risk.reasons;
  return (isExplained ? [] : reasons).map((text) => ({ text, applications: [] }));
}
