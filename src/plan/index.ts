import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { newServers } from "../io/api-server/supply.ts";
import { type LoadRequest, load } from "../load/index.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Problem } from "../model/inputs/problem.ts";
import type { Plan } from "../model/plan.ts";
import type { Prediction } from "../predict/index.ts";
import { AdmissionJudge } from "./admission.ts";
import { evaluatorsFor } from "./evaluators.ts";
import { failedCommitsOf } from "./failed-commits.ts";
import { locateFields } from "./locate.ts";
import { PredictionStore } from "./prediction-store.ts";
import { regoProblems } from "./rego.ts";
import { predictWithAnswers } from "./settle.ts";

/** Where the operator requires the real programs, the model's answer is not enough. */
function missingValidators({ runtime }: LoadRequest, { failures }: AdmissionJudge): Problem[] {
  if (runtime.apiServer !== "required") return [];
  const causes = [
    ["api-server", failures.apiServer],
    ["kyverno", failures.kyverno],
  ] as const;
  return causes.flatMap(([by, cause]) => (cause ? { kind: "not-validated", by, cause } : []));
}

/** Load, then predict. Throws `UnusableInput`. */
export async function plan(
  request: LoadRequest,
  apiServers: ApiServerSupply = newServers(request.runtime),
): Promise<Plan> {
  const inputs = await load(request);
  const evaluators = await evaluatorsFor(inputs);
  const judge = new AdmissionJudge(request, apiServers, inputs.repository.url);
  const store = PredictionStore.open(inputs, evaluators, request.runtime.cacheDir);
  try {
    const first = await predictWithAnswers(inputs, evaluators, judge, store);
    const predictEarlier = async (earlier: Inputs): Promise<Prediction> =>
      predictWithAnswers(earlier, await evaluatorsFor(earlier), judge);
    const failedCommits = await failedCommitsOf(request, inputs, first, predictEarlier);
    const predictFinal = (problems: Problem[]): Promise<Prediction> =>
      predictWithAnswers(
        { ...inputs, problems: [...inputs.problems, ...problems] },
        { ...evaluators, failedCommits },
        judge,
        store,
      );
    const qualified = failedCommits.size ? await predictFinal([]) : first;
    const problems = [...missingValidators(request, judge), ...(await regoProblems(inputs, qualified, request))];
    const final = problems.length ? await predictFinal(problems) : qualified;
    return await locateFields(final.plan, request);
  } finally {
    await judge.close();
  }
}
