import { type LoadRequest, load } from "../load/index.ts";
import type { Plan } from "../model/plan.ts";
import { predict } from "../predict/index.ts";
import { evaluatorsFor } from "./evaluators.ts";
import { failedCommitsOf } from "./failed-commits.ts";
import { locateFields } from "./locate.ts";

/** Load, then predict. Throws `UnusableInput`. */
export async function plan(request: LoadRequest): Promise<Plan> {
  const inputs = await load(request);
  const evaluators = await evaluatorsFor(inputs);
  const first = predict(inputs, evaluators);
  const failedCommits = await failedCommitsOf(request, inputs, first, async (earlier) =>
    predict(earlier, await evaluatorsFor(earlier)),
  );
  const final = failedCommits.size ? predict(inputs, { ...evaluators, failedCommits }) : first;
  return locateFields(final.plan, request);
}
