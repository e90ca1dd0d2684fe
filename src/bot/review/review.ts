import { forecastOf } from "../../follow/forecast.ts";
import type { ApiServerSupply } from "../../io/api-server/supply.ts";
import { UnusableInput } from "../../io/errors.ts";
import type { LoadRequest } from "../../load/index.ts";
import type { LiveFacts } from "../../model/argocd/live.ts";
import type { Config } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Plan } from "../../model/plan.ts";
import { having } from "../../model/rule.ts";
import { mayBeFixed, planWithFixes } from "../../plan/fixes/planning.ts";
import { planWithCures } from "../../plan/index.ts";
import { isExhaustion } from "../core/exhaustion.ts";
import { applyPolicy, type RepositoryPolicy } from "../settings/policy.ts";
import { noPlanReasons, presentNoPlan } from "./no-plan.ts";
import type { PullReview } from "./present.ts";
import { type Configured, type Presentation, type Presented, present } from "./present.ts";
import { suggestionsOf } from "./suggestions.ts";
import { gateChanges } from "./weakened-gate.ts";

/** Plain data, so that it can be sent to another process. */
export interface ReviewTask {
  request: Omit<LoadRequest, "policy" | "onConfig" | "onReads" | "onLiveFacts" | "signal" | "onProgress"> & {
    base: string;
    head: string;
    targetBranch: string;
  };
  policy: RepositoryPolicy;
  presentation: Presentation;
}

/** The review of one change, for the service and for the CI step alike. */
export async function reviewChange(
  task: ReviewTask,
  signal?: AbortSignal,
  apiServers?: ApiServerSupply,
  noticesFor?: (plan: Plan) => string[],
): Promise<Presented & { plan?: Plan }> {
  const { request, presentation } = task;
  // Keep only the first configuration that is read. The plan goes on to read the change's own, and earlier commits'.
  const configured: Configured = {};
  let aliases: string[] | undefined;
  let files: Pick<PullReview, "reads" | "stageReads"> | undefined;
  const policy = (own: JsonObject): JsonObject => {
    const { config, ignored } = applyPolicy(task.policy, own);
    configured.ignoredKeys ??= ignored;
    return config;
  };
  const onConfig = (config: Config): void => {
    aliases ??= config.aliases;
    configured.riskLabel ??= config.riskLabel;
    configured.blockIncomplete ??= config.gate.blockIncomplete;
  };
  const onReads = (reads: string[], stageReads: string[]): void => {
    files ??= { reads, stageReads };
  };
  let liveFacts: LiveFacts | undefined;
  const onLiveFacts = (facts: LiveFacts): void => {
    liveFacts ??= facts;
  };
  try {
    const planning = { ...request, policy, onConfig, onReads, onLiveFacts, signal };
    const result = await (presentation.withFixes ? planWithFixes : planWithCures)(planning, apiServers);
    const planned = result.plan;
    const fixes = presentation.withFixes
      ? { suggestions: await suggestionsOf(planned, result.files) }
      : { awaitsFixes: mayBeFixed(result, planning) };
    const mayResolve = planned.applications.some(({ findings }) => findings.some(having("may-resolve")));
    configured.gateChanges = await gateChanges(request, task.policy);
    configured.landing = noticesFor?.(planned);
    const { review, html } = await present(planned, presentation, configured);
    return {
      review: { ...review, ...fixes, mayResolve, forecast: forecastOf(planned, aliases ?? []), ...files, liveFacts },
      html,
      plan: planned,
    };
  } catch (error) {
    if (!(error instanceof UnusableInput) || isExhaustion(error.message)) throw error;
    const reason = error.message.replaceAll(request.repo, "the repository");
    return presentNoPlan(
      noPlanReasons.unusable(reason),
      { head: request.head, target: request.targetBranch },
      presentation,
    );
  }
}
