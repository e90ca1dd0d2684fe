import { compareText } from "../../model/json.ts";
import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { describeAssumption } from "../../model/wording/assumption.ts";
import { isSpecChanged } from "../analysis/root.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { ruleContexts } from "../analysis/rule-contexts.ts";
import { Differ } from "../diff/patch.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { seedWorld } from "../simulate/seed.ts";
import type { Admission } from "./admission-notes.ts";
import { admissionAssumptions } from "./admission-notes.ts";
import { applicationPlanOf } from "./application.ts";
import { findingsOf, problemFinding } from "./findings.ts";
import type { Coverage } from "./ledger.ts";
import { coverageOf, ledgerOf } from "./ledger.ts";
import { toFinding } from "./qualify.ts";

/** The plan before the team's severities and silences, and so before its verdict. */
export type DraftPlan = Omit<Plan, "schemaVersion" | "verdict" | "silenced">;

function kindsWithoutSchema({ changes, after }: RuleContext): string[] {
  return changes.flatMap((change) =>
    change.after && !after.typeOf(change.after) && !after.facts.api.whyUnserved(change.after)
      ? change.after.ref.kind
      : [],
  );
}

/** Its files changed, but its manifests and its sync did not. */
function hasNothingToSay({ diffs, findings, sync, checked, charts, live }: ApplicationPlan): boolean {
  const isIdle = sync.trigger === "none" && sync.outcome === "succeeds" && !sync.resources.length;
  return isIdle && checked === "fully" && [diffs, findings, charts, live?.drift ?? []].every((items) => !items.length);
}

export function draftPlan(
  catalog: RenderCatalog,
  failedCommits: ReadonlyMap<string, string>,
  admission: Admission | undefined,
): DraftPlan {
  const { inputs } = catalog;
  const differ = new Differ();
  const applications = new Map<string, ApplicationPlan>();
  const coverages: Coverage[] = [];
  const keptSpecs = new Set<string>();
  const unknownKinds = new Set<string>();
  for (const context of ruleContexts(catalog, seedWorld(catalog))) {
    if (!isSpecChanged(context)) keptSpecs.add(context.id);
    const found = findingsOf(context, failedCommits);
    const coverage = coverageOf(context, found);
    if (coverage) coverages.push(coverage);
    applications.set(context.id, applicationPlanOf(context, found, coverage, differ));
    for (const kind of kindsWithoutSchema(context)) unknownKinds.add(code(kind));
  }
  const findings: Plan["findings"] = [];
  for (const finding of inputs.problems.map(problemFinding)) {
    (applications.get(finding.owner)?.findings ?? findings).push(toFinding(finding));
  }
  for (const [id, application] of applications)
    if (keptSpecs.has(id) && hasNothingToSay(application)) applications.delete(id);
  const ledger = ledgerOf(inputs, coverages);
  const unknown = `Schemas and immutable fields were not checked for ${list([...unknownKinds].sort(), 5)}: no CRD was among the rendered manifests.`;
  return {
    targetBranch: inputs.repository.targetBranch,
    commits: inputs.commits,
    applications: [...applications].sort(([a], [b]) => compareText(a, b)).map(([, application]) => application),
    findings,
    assumptions: [
      ...inputs.assumptions.map(describeAssumption),
      ...(unknownKinds.size ? [unknown] : []),
      ...(admission ? admissionAssumptions(catalog.answers, admission) : []),
    ],
    incomplete: ledger.gaps.length > 0,
    ledger,
  };
}
