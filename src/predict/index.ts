import type { Inputs } from "../model/inputs/inputs.ts";
import { outcomesByCircle } from "./assemble/batches.ts";
import { draftPlan } from "./assemble/draft.ts";
import { outcomesOf } from "./assemble/outcomes.ts";
import type { BatchPrediction, Evaluators, Prediction } from "./assemble/prediction.ts";
import { type KeyedCircle, keyedCircles, reusedOutcomes } from "./assemble/reuse.ts";
import { conclude } from "./assemble/team-policy.ts";
import { AdmissionAnswers } from "./cluster/state/answers.ts";
import { RenderCatalog } from "./simulate/catalog.ts";
import { withEffectiveSpecs } from "./simulate/effective-specs.ts";
import { withLivePolicies } from "./simulate/live-policy.ts";

export type { Admission } from "./assemble/admission-notes.ts";
export { batchesOf } from "./assemble/batches.ts";
export { changedManifests } from "./assemble/changed-manifests.ts";
export { pathsBehind, relationOf, wentWrong } from "./assemble/failed-sync-revert.ts";
export type { Outcomes } from "./assemble/outcomes.ts";
export type { Evaluators, OpenQuestion, Prediction } from "./assemble/prediction.ts";
export type { KeyedCircle } from "./assemble/reuse.ts";
export { ruleGroups, rules } from "./rules/index.ts";

function catalogOf(inputs: Inputs, { apis, jq, admission }: Evaluators, omitted?: ReadonlySet<string>): RenderCatalog {
  const hasServer = admission !== undefined && !admission.failures.apiServer;
  const answers = new AdmissionAnswers(admission?.answers ?? new Map(), hasServer);
  return new RenderCatalog(withEffectiveSpecs(withLivePolicies(inputs), jq), apis, jq, answers, omitted);
}

/** Says what Argo CD will do with a change. It touches no file, process, network or clock. */
export function predict(inputs: Inputs, evaluators: Evaluators): Prediction {
  const { admission, failedCommits = new Map(), reuse } = evaluators;
  const catalog = catalogOf(inputs, evaluators);
  const parts = reuse ? reusedOutcomes(reuse, inputs) : [outcomesOf(catalog, failedCommits)];
  const draft = draftPlan(inputs, parts, admission);
  return { plan: conclude(draft, inputs), questions: [...catalog.answers.open.values()], draft, catalog };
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
  return { outcomes: outcomesByCircle(part, batch), questions: [...part.answers.open.values()] };
}
