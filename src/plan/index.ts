import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { newServers } from "../io/api-server/supply.ts";
import { withScratch } from "../io/disk/scratch.ts";
import { load } from "../load/index.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Plan } from "../model/plan.ts";
import type { Prediction } from "../predict/index.ts";
import { assemble } from "../predict/index.ts";
import { AdmissionJudge } from "./admission.ts";
import { evaluatorsFor } from "./evaluators.ts";
import { withEvidenceBeyondGit } from "./evidence.ts";
import { failedCommitsOf } from "./failed-commits.ts";
import { locateFields } from "./locate.ts";
import type { PlanningRequest } from "./prediction-store.ts";
import { PredictionStore } from "./prediction-store.ts";
import { regoProblems } from "./rego.ts";
import { predictWithAnswers } from "./settle.ts";

/** Load, then predict. Throws `UnusableInput`. */
export function plan(
  request: PlanningRequest,
  apiServers: ApiServerSupply = newServers(request.runtime),
): Promise<Plan> {
  if (!request.exhaustive) return loadAndPredict(request, apiServers);
  return withScratch(({ folder }) =>
    loadAndPredict({ ...request, runtime: { ...request.runtime, cacheDir: folder } }, apiServers),
  );
}

async function loadAndPredict(request: PlanningRequest, apiServers: ApiServerSupply): Promise<Plan> {
  const inputs = await load(request);
  const assumed = inputs.assumptions.find((one) => one.kind === "versions")?.kubernetes;
  const judge = new AdmissionJudge(request, apiServers, inputs.repository.url, assumed);
  try {
    const evaluators = await evaluatorsFor(inputs, judge.servers);
    const first = await predictWithAnswers(
      inputs,
      evaluators,
      judge,
      PredictionStore.open(inputs, evaluators, request),
    );
    const predictEarlier = async (earlier: Inputs): Promise<Prediction> =>
      predictWithAnswers(earlier, await evaluatorsFor(earlier), judge);
    const failedCommits = await failedCommitsOf(request, inputs, first, predictEarlier);
    const qualified = failedCommits.size
      ? await predictWithAnswers(inputs, { ...evaluators, failedCommits }, judge)
      : first;
    const informed = await withEvidenceBeyondGit(inputs, qualified, request);
    const problems = [...informed.problems, ...(await regoProblems(inputs, qualified, request))];
    return await locateFields(assemble({ ...informed, problems }, qualified.outcomes, judge).plan, request);
  } finally {
    await judge.servers.close();
  }
}
