import { applicationId } from "../../model/ids.ts";
import { questionKey } from "../../model/inputs/images.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import { compareText } from "../../model/json.ts";
import type { ApplicationPlan, Plan, Sync } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { describeAssumption } from "../../model/wording/assumption.ts";
import { unique } from "../../util/group.ts";
import { nameOf } from "../../util/paths.ts";
import type { Admission } from "./checks.ts";
import { ledgerChecks } from "./checks.ts";
import { problemFinding } from "./findings.ts";
import { ledgerOf } from "./ledger.ts";
import type { ApplicationOutcome } from "./outcomes.ts";
import { promotionProblems } from "./promotion.ts";
import { toFinding } from "./qualify.ts";

/** The plan before the team's severities and silences, and so before its verdict. */
export type DraftPlan = Omit<Plan, "schemaVersion" | "verdict" | "risk" | "silenced">;

/** Its files changed, but its manifests and its sync did not. */
function hasNothingToSay({ diffs, findings, sync, checked, charts, live }: ApplicationPlan): boolean {
  const isIdle = sync.trigger === "none" && sync.outcome === "succeeds" && !sync.resources.length;
  return isIdle && checked === "fully" && [diffs, findings, charts, live?.drift ?? []].every((items) => !items.length);
}

/** The outcome with no sync, for an Application that the change makes no difference to. */
function idle(outcome: ApplicationOutcome): ApplicationOutcome {
  const { plan, coverage } = outcome;
  const sync: Sync = { trigger: "none", outcome: "succeeds", resources: [], steps: [], applied: [], prunable: [] };
  const goingBack = { summary: "nothing to undo", consequences: [], effects: [], commands: [] };
  return {
    ...outcome,
    plan: {
      ...plan,
      checked: "fully",
      reason: undefined,
      sync,
      revert: sync,
      goingBack,
      findings: [],
      live: undefined,
    },
    coverage: coverage?.changedPaths.length ? { ...coverage, gaps: [] } : undefined,
  };
}

function withEvidence({ plan, broughtImages }: ApplicationOutcome, inputs: Inputs): ApplicationPlan {
  const newImages = broughtImages.flatMap((brought) => {
    const answer = inputs.imageAnswers?.get(questionKey(brought));
    return answer
      ? { image: brought.image, status: answer.status, reason: "reason" in answer ? answer.reason : undefined }
      : [];
  });
  const promoted = inputs.promoted?.get(applicationId(plan));
  return { ...plan, findings: [...plan.findings], newImages: newImages.length ? newImages : undefined, promoted };
}

function schemaAssumptions(unknown: string[], catalogued: string[]): string[] {
  const named = (kinds: string[]): string => list(kinds.map(code), 5);
  return [
    unknown.length > 0 &&
      `Schemas and immutable fields were not checked for ${named(unknown)}: no CRD was among the rendered manifests.`,
    catalogued.length > 0 &&
      `The schemas of ${named(catalogued)} come from a catalogue, and the cluster may run another release.`,
  ].filter((text) => text !== false);
}

export function draftPlan(inputs: Inputs, all: ApplicationOutcome[], admission: Admission | undefined): DraftPlan {
  const outcomes = all.map((outcome) => (outcome.anyway ? idle(outcome) : outcome));
  const anyway = all.flatMap(({ plan: { name, instance }, anyway: { what } = {} }) =>
    what ? { name, instance, what } : [],
  );
  const applications = new Map(outcomes.map((outcome) => [applicationId(outcome.plan), withEvidence(outcome, inputs)]));
  const coverages = outcomes.flatMap(({ coverage }) => coverage ?? []);
  const keptSpecs = new Set(outcomes.filter(({ keepsSpec }) => keepsSpec).map(({ plan }) => applicationId(plan)));
  const unvalidated = outcomes.flatMap((outcome) => outcome.unvalidated.map(({ type }) => type));
  const kindsOf = (isCatalogued: boolean): string[] =>
    unique(
      unvalidated.filter((type) => (inputs.catalogued?.includes(type) ?? false) === isCatalogued).map(nameOf),
    ).sort();
  const findings: Plan["findings"] = [];
  const ofPromotions = [...applications.values()].flatMap((application) => promotionProblems(application, inputs));
  for (const finding of [...inputs.problems, ...ofPromotions].map(problemFinding)) {
    (applications.get(finding.owner)?.findings ?? findings).push(toFinding(finding));
  }
  for (const [id, application] of applications)
    if (keptSpecs.has(id) && hasNothingToSay(application)) applications.delete(id);
  const checks = outcomes.filter(({ plan }) => applications.has(applicationId(plan))).map((outcome) => outcome.checks);
  const ledger = {
    ...ledgerOf(inputs, coverages),
    checks: admission && { ...ledgerChecks(checks, admission), withoutSchema: kindsOf(false) },
  };
  return {
    targetBranch: inputs.repository.targetBranch,
    commits: inputs.commits,
    applications: [...applications].sort(([a], [b]) => compareText(a, b)).map(([, application]) => application),
    findings,
    anyway: anyway.length ? anyway : undefined,
    assumptions: [...inputs.assumptions.map(describeAssumption), ...schemaAssumptions(kindsOf(false), kindsOf(true))],
    incomplete: ledger.gaps.length > 0,
    ledger,
  };
}
