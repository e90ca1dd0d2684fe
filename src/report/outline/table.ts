import type { ApplicationPlan, Plan, Sync } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import { word } from "./names.ts";
import { countActions, hasError, isUnchanged } from "./verdict.ts";

export const columns = ["Environment", "Application", "On merge", "Changes", "Outcome", "Revert"];

export interface Cell {
  text: string;
  alarming?: boolean;
}

export interface Row {
  application: ApplicationPlan;
  cells: Cell[];
}

/** The rows that need a reviewer most come first. */
export function rows(plan: Plan): Row[] {
  return plan.applications
    .toSorted((a, b) => urgency(b) - urgency(a))
    .map((application) => ({
      application,
      cells: [
        { text: word(application.environment) },
        { text: `${code(application.name)}${presence[application.change]}` },
        { text: onMerge(application) },
        { text: changes(application) },
        outcome(application),
        { text: application.goingBack.summary },
      ],
    }));
}

const presence = { added: " (new)", changed: "", removed: " (removed)" };

function urgency(application: ApplicationPlan): number {
  if (hasError(application)) return 4;
  if (application.checked !== "fully") return 3;
  if (application.findings.some(({ severity }) => severity === "warning")) return 2;
  return isUnchanged(application) ? 0 : 1;
}

const triggers = {
  automatic: "syncs by itself",
  manual: "waits for a manual sync",
  none: "no sync",
  unknown: "unknown",
};

function onMerge({ sync, policy, change, checked, promotion }: ApplicationPlan): string {
  if (promotion) return `goes out on promotion to ${code(promotion)}`;
  if (checked === "no" && sync.trigger === "unknown") return "unknown";
  const trigger = change === "removed" && sync.trigger === "automatic" ? "is deleted" : triggers[sync.trigger];
  return `${trigger}${policy.assumed ? " (assumed)" : ""}${sync.why ? `: ${sync.why}` : ""}`;
}

function changes(application: ApplicationPlan): string {
  const counts = countActions([application]);
  const signs = Object.entries({ "+": counts.create, "~": counts.update, "±": counts.recreate, "−": counts.delete })
    .filter(([, count]) => count > 0)
    .map(([sign, count]) => `${sign}${count}`);
  const parts = [
    ...(signs.length > 0 ? [code(signs.join(" "))] : []),
    ...(counts.orphan > 0 ? [`${counts.orphan} left running`] : []),
  ];
  if (parts.length > 0) return parts.join(", ");
  if (application.checked !== "fully" || application.sync.outcome !== "succeeds") return "unknown";
  if (application.diffs.length === 0) return "none";
  return application.diffs.every(({ hook }) => hook) ? "hooks only" : "not applied";
}

function outcome({ sync, checked }: ApplicationPlan): Cell {
  const partly = checked === "partly" ? ", partly checked" : "";
  if (sync.outcome === "fails" || sync.outcome === "hangs") return { text: stop(sync) + partly, alarming: true };
  if (checked === "no") return { text: "not checked", alarming: true };
  const text = sync.outcome === "succeeds" && sync.trigger === "none" ? "nothing runs" : sync.outcome;
  return { text: text + partly, alarming: checked === "partly" };
}

function stop({ outcome, steps }: Sync): string {
  const step = steps.find(({ state }) => state === outcome);
  if (!step) return outcome;
  return `${outcome} in ${step.phase}${step.wave === 0 ? "" : `, wave ${step.wave}`}`;
}
