import { type LoadRequest, UnusableInput } from "../../load/index.ts";
import { gateConfig } from "../../model/config/gate.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Plan } from "../../model/plan.ts";
import { plan } from "../../plan.ts";
import { applyPolicy, type RepositoryPolicy } from "../policy.ts";
import { type Configured, type Presentation, type Presented, present } from "./present.ts";
import { obstacles, presentObstacle } from "./unplanned.ts";

/** Plain data, so that it can be sent to another process. */
export interface Task {
  request: Omit<LoadRequest, "policy" | "signal" | "onProgress"> & { head: string; targetBranch: string };
  policy: RepositoryPolicy;
  presentation: Presentation;
}

/** The review of one change, for the service and for the CI step alike. */
export async function reviewChange(task: Task, signal?: AbortSignal): Promise<Presented & { plan?: Plan }> {
  const { request, presentation } = task;
  let configured: Configured = { blockIncomplete: true, ignoredKeys: [] };
  let applied = false;
  const policy = (own: JsonObject): JsonObject => {
    const { config, ignored } = applyPolicy(task.policy, own);
    // A plan may go on to load earlier commits, whose configuration does not govern this merge.
    if (!applied) configured = { ...configured, ...gateConfig.gate.safeParse(config.gate).data, ignoredKeys: ignored };
    applied = true;
    return config;
  };
  try {
    const planned = await plan({ ...request, policy, signal });
    return { ...(await present(planned, presentation, configured)), plan: planned };
  } catch (error) {
    if (!(error instanceof UnusableInput)) throw error;
    const reason = error.message.replaceAll(request.repo, "the repository");
    return presentObstacle(
      obstacles.unusable(reason),
      { head: request.head, target: request.targetBranch },
      presentation,
    );
  }
}
