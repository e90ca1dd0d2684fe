import type { Inputs } from "../model/inputs/inputs.ts";
import { draftPlan } from "./assemble/draft.ts";
import type { Evaluators, Prediction } from "./assemble/prediction.ts";
import { conclude } from "./assemble/team-policy.ts";
import { AdmissionAnswers } from "./cluster/state/answers.ts";
import { RenderCatalog } from "./simulate/catalog.ts";
import { withEffectiveSpecs } from "./simulate/effective-specs.ts";
import { withLivePolicies } from "./simulate/live-policy.ts";

export type { Admission } from "./assemble/admission-notes.ts";
export { changedManifests } from "./assemble/changed-manifests.ts";
export { pathsBehind, relationOf, wentWrong } from "./assemble/failed-sync-revert.ts";
export type { Evaluators, Prediction } from "./assemble/prediction.ts";
export { ruleGroups, rules } from "./rules/index.ts";

/** Says what Argo CD will do with a change. It touches no file, process, network or clock. */
export function predict(inputs: Inputs, { apis, jq, admission, failedCommits = new Map() }: Evaluators): Prediction {
  const answers = new AdmissionAnswers(
    admission?.answers ?? new Map(),
    admission !== undefined && !admission.failures.apiServer,
  );
  const catalog = new RenderCatalog(withEffectiveSpecs(withLivePolicies(inputs), jq), apis, jq, answers);
  const draft = draftPlan(catalog, failedCommits, admission);
  return { plan: conclude(draft, inputs), questions: [...answers.open.values()], draft, catalog };
}
