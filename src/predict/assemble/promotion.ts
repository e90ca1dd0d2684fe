import type { Promoted } from "../../model/evidence.ts";
import { hoursBetween, isProven } from "../../model/evidence.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { ApplicationPlan } from "../../model/plan.ts";
import { isDowngrade } from "../../model/versions.ts";

function stayOf({ since, until, live }: Promoted, now: string): number | undefined {
  return live?.hours ?? (since ? hoursBetween(since, until ?? now) : undefined);
}

/** The new versions that skipped the environment before, or stayed too briefly in it. A downgrade is exempt. */
export function promotionProblems(
  { name, instance, promoted = [], images, charts }: ApplicationPlan,
  { config, now }: Inputs,
): Problem[] {
  const application = { name, instance };
  const leastHours = config.promotion.minimumHours;
  const older = [...images, ...charts].filter(isDowngrade);
  return promoted.flatMap((one): Problem[] => {
    if (one.state === "unknown" || older.some((change) => change.name === one.name && change.to === one.version))
      return [];
    if (!isProven(one)) return [{ kind: "stage-skipped", application, promoted: one }];
    const hours = stayOf(one, now) ?? leastHours;
    return hours < leastHours ? [{ kind: "stay-too-short", application, promoted: one, hours, leastHours }] : [];
  });
}
