import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { newServers } from "../io/api-server/supply.ts";
import { withScratch } from "../io/disk/scratch.ts";
import { load } from "../load/index.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Plan } from "../model/plan.ts";
import type { Cure, Prediction } from "../predict/index.ts";
import { assemble, curesIn } from "../predict/index.ts";
import { ContentMemo } from "../util/content-memo.ts";
import { AdmissionJudge } from "./admission.ts";
import { predictWithAnswers } from "./answers.ts";
import { ChangeFiles } from "./change-files.ts";
import { evaluatorsFor } from "./evaluators.ts";
import { withEvidenceBeyondGit } from "./evidence.ts";
import { failedCommitsOf } from "./failed-commits.ts";
import { locateFindings } from "./locate.ts";
import type { PlanningRequest } from "./prediction-store.ts";
import { PredictionStore } from "./prediction-store.ts";
import { regoProblems } from "./rego.ts";

/** A plan, and what it takes to turn its findings into edits. */
export interface Planned {
  plan: Plan;
  inputs: Inputs;
  cures: ReadonlyMap<string, Cure[]>;
  files: ChangeFiles;
  failedCommits: ReadonlyMap<string, string>;
}

/** Load, then predict. Throws `UnusableInput`. */
export async function plan(request: PlanningRequest, apiServers?: ApiServerSupply): Promise<Plan> {
  return (await planWithCures(request, apiServers)).plan;
}

export function planWithCures(
  request: PlanningRequest,
  apiServers: ApiServerSupply = newServers(request.runtime),
): Promise<Planned> {
  if (!request.exhaustive) return loadAndPredict({ memo: new ContentMemo(), ...request }, apiServers);
  return withScratch(({ folder }) =>
    loadAndPredict({ ...request, memo: undefined, runtime: { ...request.runtime, cacheDir: folder } }, apiServers),
  );
}

async function loadAndPredict(request: PlanningRequest, apiServers: ApiServerSupply): Promise<Planned> {
  const inputs = await load(request);
  const assumed = inputs.assumptions.find((one) => one.kind === "versions")?.kubernetes;
  const judge = new AdmissionJudge(request, apiServers, inputs.repository.url, assumed);
  try {
    const evaluators = await evaluatorsFor(inputs, judge.servers, request.memo);
    const store = PredictionStore.open(inputs, evaluators, request);
    const first = await predictWithAnswers(inputs, evaluators, judge, store);
    const predictEarlier = async (earlier: Inputs): Promise<Prediction> =>
      predictWithAnswers(earlier, await evaluatorsFor(earlier, undefined, request.memo), judge);
    const failedCommits = request.failedCommits ?? (await failedCommitsOf(request, inputs, first, predictEarlier));
    const qualified = failedCommits.size
      ? await predictWithAnswers(inputs, { ...evaluators, failedCommits }, judge, store)
      : first;
    const informed = await withEvidenceBeyondGit(inputs, qualified, request);
    const problems = [...informed.problems, ...(await regoProblems(inputs, qualified, request))];
    const assembled = assemble({ ...informed, problems }, qualified.outcomes, judge).plan;
    const files = new ChangeFiles(request, inputs.commits);
    // The plan of a trial fix is never shown, so its findings need no lines.
    const located = request.edited ? assembled : await locateFindings(assembled, files);
    return { plan: located, inputs, cures: curesIn(inputs, qualified.outcomes), files, failedCommits };
  } finally {
    await judge.servers.close();
  }
}
