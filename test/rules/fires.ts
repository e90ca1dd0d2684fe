import type { Plan } from "../../src/model/plan.ts";
import { rules } from "../../src/predict/rules/index.ts";
import { RECORDED } from "./recorded.ts";

/** A rule that can warn or block does not count as fired by a mere note. */
export function fires(rule: string, plan: Plan) {
  const onlyNotes = rules.find(({ id }) => id === rule)?.severity === "note";
  return [plan, ...plan.applications]
    .flatMap(({ findings }) => findings)
    .some((finding) => finding.rule === rule && (onlyNotes || finding.severity !== "note"));
}

/** Where the plan of a recorded scenario disagrees with the rules' cases. */
export function compareRules(scenario: string, plan: Plan) {
  return Object.entries(RECORDED).flatMap(([rule, [firing, nearMiss]]) => {
    if (scenario === firing && !fires(rule, plan)) return [`${rule} does not fire`];
    return scenario === nearMiss && fires(rule, plan) ? [`${rule} fires`] : [];
  });
}
