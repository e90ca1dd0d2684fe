import type { ApplicationPlan } from "../../model/plan.ts";
import { isSpecChanged } from "../analysis/root.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { ruleContexts } from "../analysis/rule-contexts.ts";
import { Differ } from "../diff/patch.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { seedWorld } from "../simulate/seed.ts";
import { applicationPlanOf } from "./application.ts";
import type { Checks } from "./checks.ts";
import { WriteRecords } from "./checks.ts";
import { findingsOf } from "./findings.ts";
import { type Coverage, coverageOf } from "./ledger.ts";

/** All that a plan needs of one Application's simulation, as plain data. */
export interface ApplicationOutcome {
  plan: ApplicationPlan;
  coverage?: Coverage;
  keepsSpec: boolean;
  kindsWithoutSchema: string[];
  checks: Checks;
}

function kindsWithoutSchema({ changes, after }: RuleContext): string[] {
  return changes.flatMap((change) =>
    change.after && !after.typeOf(change.after) && !after.facts.api.whyUnserved(change.after)
      ? change.after.ref.kind
      : [],
  );
}

/** Simulates all of the catalog's Applications together, and runs the rules. */
export function outcomesOf(catalog: RenderCatalog, failedCommits: ReadonlyMap<string, string>): ApplicationOutcome[] {
  const differ = new Differ();
  const records = new WriteRecords();
  return Array.from(ruleContexts(catalog, seedWorld(catalog)), (context) => {
    const [found, checks] = records.of(context, () => findingsOf(context, failedCommits));
    const coverage = coverageOf(context, found, checks.gaps);
    const plan = applicationPlanOf(context, found, coverage, differ);
    const isOpen = checks.gaps.length > 0 && plan.sync.outcome === "succeeds";
    return {
      plan: isOpen ? { ...plan, sync: { ...plan.sync, outcome: "unknown" } } : plan,
      coverage,
      keepsSpec: !isSpecChanged(context),
      kindsWithoutSchema: kindsWithoutSchema(context),
      checks,
    };
  });
}
