import type { Inputs } from "../model/inputs/inputs.ts";
import { draftPlan } from "./assemble/draft.ts";
import { outcomesOf } from "./assemble/outcomes.ts";
import type { Evaluators, Prediction } from "./assemble/prediction.ts";
import { type KeyedCircle, keyedCircles, outcomesWithReuse } from "./assemble/reuse.ts";
import { conclude } from "./assemble/team-policy.ts";
import { AdmissionAnswers } from "./cluster/state/answers.ts";
import { RenderCatalog } from "./simulate/catalog.ts";
import { withEffectiveSpecs } from "./simulate/effective-specs.ts";
import { withLivePolicies } from "./simulate/live-policy.ts";

export type { Admission } from "./assemble/admission-notes.ts";
export { changedManifests } from "./assemble/changed-manifests.ts";
export { pathsBehind, relationOf, wentWrong } from "./assemble/failed-sync-revert.ts";
export type { Outcomes } from "./assemble/outcomes.ts";
export type { Evaluators, Prediction } from "./assemble/prediction.ts";
export type { KeyedCircle } from "./assemble/reuse.ts";
export { ruleGroups, rules } from "./rules/index.ts";

/** Says what Argo CD will do with a change. It touches no file, process, network or clock. */
export function predict(inputs: Inputs, evaluators: Evaluators): Prediction {
  const { apis, jq, admission, failedCommits = new Map(), reuse } = evaluators;
  const answers = new AdmissionAnswers(
    admission?.answers ?? new Map(),
    admission !== undefined && !admission.failures.apiServer,
  );
  const catalog = new RenderCatalog(withEffectiveSpecs(withLivePolicies(inputs), jq), apis, jq, answers);
  const { parts, fresh } =
    reuse && !failedCommits.size
      ? outcomesWithReuse(catalog, reuse)
      : { parts: [outcomesOf(catalog, failedCommits)], fresh: new Map() };
  const draft = draftPlan(inputs, parts, admission);
  return { plan: conclude(draft, inputs), questions: [...answers.open.values()], draft, catalog, fresh };
}

/** The sets of Applications whose predictions do not depend on each other, each with a key to keep it under. */
export function circlesOf(inputs: Inputs, { apis, jq }: Evaluators): KeyedCircle[] {
  return keyedCircles(
    new RenderCatalog(withEffectiveSpecs(inputs, jq), apis, jq, new AdmissionAnswers(new Map(), false)),
  );
}
