import type { Inputs } from "../model/inputs/inputs.ts";
import type { Cure } from "./analysis/cure.ts";
import { outcomesByCircle } from "./assemble/batches.ts";
import type { Admission } from "./assemble/checks.ts";
import { draftPlan } from "./assemble/draft.ts";
import { problemFinding } from "./assemble/findings.ts";
import type { ApplicationOutcome } from "./assemble/outcomes.ts";
import { outcomesOf } from "./assemble/outcomes.ts";
import type { BatchPrediction, Evaluators, Prediction } from "./assemble/prediction.ts";
import { curesOf } from "./assemble/qualify.ts";
import { type KeyedCircle, keyedCircles, withCommands } from "./assemble/reuse.ts";
import { conclude } from "./assemble/team-policy.ts";
import { AdmissionAnswers } from "./cluster/state/answers.ts";
import { RenderCatalog } from "./simulate/catalog.ts";
import { withEffectiveSpecs } from "./simulate/effective-specs.ts";
import { withLivePolicies } from "./simulate/live-policy.ts";

export type { Cure, CureStep, CureTarget } from "./analysis/cure.ts";
export { batchesOf } from "./assemble/batches.ts";
export { catalogueProblems } from "./assemble/catalogued.ts";
export { changedManifests } from "./assemble/changed-manifests.ts";
export type { Admission } from "./assemble/checks.ts";
export { pathsBehind, relationOf, wentWrong } from "./assemble/failed-sync-revert.ts";
export type { ApplicationOutcome } from "./assemble/outcomes.ts";
export type { Evaluators, OpenQuestion, Prediction } from "./assemble/prediction.ts";
export type { KeyedCircle } from "./assemble/reuse.ts";
export { mayHoldData } from "./cluster/protected.ts";
export { admissionOf, passedOnBy, placedIn, reachOfChange } from "./cluster/reach.ts";
export { policyKindsOf, WEBHOOK_KINDS } from "./cluster/registry.ts";
export { hiderFor } from "./diff/secrets.ts";
export { ruleGroups, rules } from "./rules/index.ts";

function catalogOf(
  inputs: Inputs,
  { apis, jq, lua, syntax, admission }: Evaluators,
  omitted?: ReadonlySet<string>,
): RenderCatalog {
  const hasServer = admission !== undefined && !admission.isOff;
  const answers = new AdmissionAnswers(admission?.answers ?? new Map(), hasServer, admission?.asksEverything);
  return new RenderCatalog(
    withEffectiveSpecs(withLivePolicies(inputs), jq),
    apis,
    { jq, lua, syntax },
    answers,
    omitted,
  );
}

/** Says what Argo CD will do with a change. It touches no file, process, network or clock. */
export function predict(inputs: Inputs, evaluators: Evaluators): Prediction {
  const { admission, failedCommits = new Map(), reuse } = evaluators;
  const catalog = catalogOf(inputs, evaluators);
  const outcomes = reuse?.map((outcome) => withCommands(outcome, inputs)) ?? outcomesOf(catalog, failedCommits);
  return { ...assemble(inputs, outcomes, admission), questions: [...catalog.answers.open.values()], outcomes, catalog };
}

/** Makes the plan of outcomes that are known. A new problem in `inputs` needs no new simulation. */
export function assemble(
  inputs: Inputs,
  outcomes: ApplicationOutcome[],
  admission?: Admission,
): Pick<Prediction, "plan" | "draft"> {
  const draft = draftPlan(inputs, outcomes, admission);
  return { plan: conclude(draft, inputs), draft };
}

/** The sets of Applications whose predictions do not depend on each other, each with a key to keep it under. */
export function circlesOf(inputs: Inputs, evaluators: Evaluators): KeyedCircle[] {
  return keyedCircles(catalogOf(inputs, evaluators));
}

/** Predicts some of `all` the circles, for `predict` to reuse. */
export function predictBatch(
  inputs: Inputs,
  evaluators: Evaluators,
  { batch, all }: { batch: KeyedCircle[]; all: KeyedCircle[] },
): BatchPrediction {
  const chosen = new Set(batch);
  const others = all.filter((circle) => !chosen.has(circle)).flatMap(({ ids }) => ids);
  const part = catalogOf(inputs, evaluators, new Set(others));
  return {
    outcomes: outcomesByCircle(part, batch, evaluators.failedCommits ?? new Map()),
    questions: [...part.answers.open.values()],
  };
}

/** The ideas for an edit, by the id of their finding. */
export function curesIn({ problems }: Inputs, outcomes: ApplicationOutcome[]): Map<string, Cure[]> {
  return new Map([...curesOf(problems.map(problemFinding)), ...outcomes.flatMap(({ cures }) => cures)]);
}
