import type { ApplicationPlan } from "../../model/plan.ts";
import { isSpecChanged } from "../analysis/root.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { ruleContexts } from "../analysis/rule-contexts.ts";
import type { Unjudged } from "../cluster/state/answers.ts";
import { Differ } from "../diff/patch.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { seedWorld } from "../simulate/seed.ts";
import { applicationPlanOf } from "./application.ts";
import { findingsOf } from "./findings.ts";
import { type Coverage, coverageOf } from "./ledger.ts";

/** All that a plan needs of one Application's simulation, as plain data. */
interface ApplicationOutcome {
  plan: ApplicationPlan;
  coverage?: Coverage;
  keepsSpec: boolean;
  kindsWithoutSchema: string[];
}

export interface Outcomes {
  applications: ApplicationOutcome[];
  unjudged: Unjudged[];
}

function kindsWithoutSchema({ changes, after }: RuleContext): string[] {
  return changes.flatMap((change) =>
    change.after && !after.typeOf(change.after) && !after.facts.api.whyUnserved(change.after)
      ? change.after.ref.kind
      : [],
  );
}

/** Simulates all of the catalog's Applications together, and runs the rules. */
export function outcomesOf(catalog: RenderCatalog, failedCommits: ReadonlyMap<string, string>): Outcomes {
  const differ = new Differ();
  const applications = Array.from(ruleContexts(catalog, seedWorld(catalog)), (context) => {
    const found = findingsOf(context, failedCommits);
    const coverage = coverageOf(context, found);
    return {
      plan: applicationPlanOf(context, found, coverage, differ),
      coverage,
      keepsSpec: !isSpecChanged(context),
      kindsWithoutSchema: kindsWithoutSchema(context),
    };
  });
  return { applications, unjudged: [...catalog.facts.values()].flatMap(({ unjudged }) => unjudged) };
}
