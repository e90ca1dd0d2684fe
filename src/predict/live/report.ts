import type { LiveReport } from "../../model/plan.ts";
import type { Review } from "../review/review.ts";
import { conditionsOf } from "./conditions.ts";
import { driftOf } from "./drift.ts";

export function liveReportOf(review: Review, scrub: (text: string) => string): LiveReport | undefined {
  const { live } = review.input;
  if (!live) return undefined;
  if (!live.checked) return { checked: false, reason: live.reason, drift: [], ridesAlong: [], conditions: [] };
  const { drift, ridesAlong } = driftOf(review, scrub);
  const conditions = conditionsOf(review, live, drift).map((condition) => ({
    ...condition,
    message: scrub(condition.message),
  }));
  return { checked: true, drift, ridesAlong, conditions };
}
