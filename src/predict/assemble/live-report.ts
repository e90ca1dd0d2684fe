import type { LiveReport } from "../../model/plan.ts";
import { describeCauses } from "../../model/wording/unchecked.ts";
import { driftOf } from "../analysis/drift.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { conditionsOf } from "./live-conditions.ts";

export function liveReportOf(context: RuleContext, scrub: (text: string) => string): LiveReport | undefined {
  const { live } = context.input;
  if (!live) return undefined;
  if (!live.checked)
    return { checked: false, reason: describeCauses(live.cause), drift: [], ridesAlong: [], conditions: [] };
  const { drift, ridesAlong } = driftOf(context, scrub);
  const conditions = conditionsOf(context, live, drift).map((condition) => ({
    ...condition,
    message: scrub(condition.message),
  }));
  return { checked: true, drift, ridesAlong, conditions };
}
