import type { Inputs } from "../model/inputs/inputs.ts";
import { draftPlan } from "./assemble/draft.ts";
import type { Evaluators, Prediction } from "./assemble/prediction.ts";
import { conclude } from "./assemble/team-policy.ts";
import { RenderCatalog } from "./simulate/catalog.ts";
import { withLivePolicies } from "./simulate/live-policy.ts";

export { pathsBehind, relationOf, wentWrong } from "./assemble/failed-sync-revert.ts";
export type { Evaluators, Prediction } from "./assemble/prediction.ts";
export { ruleGroups, rules } from "./rules/index.ts";

/** Says what Argo CD will do with a change. It touches no file, process, network or clock. */
export function predict(inputs: Inputs, { apis, jq, failedCommits = new Map() }: Evaluators): Prediction {
  const catalog = new RenderCatalog(withLivePolicies(inputs), apis, jq);
  const draft = draftPlan(catalog, failedCommits);
  return { plan: conclude(draft, inputs.config), draft, catalog };
}
