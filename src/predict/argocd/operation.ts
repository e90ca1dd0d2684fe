import { automationOf, retryLimit } from "../../model/argocd/options.ts";
import { Attempt } from "./attempt.ts";
import type { Comparer } from "./compare.ts";
import type { SyncContext } from "./context.ts";
import { isCertain, type Operation } from "./trace.ts";
import type { Waiting } from "./waiting.ts";

/** By this many retries, every other Application has had its turn, so a further one would fail in the same way. */
const SIMULATED_RETRIES = 3;
const STALL_SECONDS = 60;

export function newOperation(trigger: Operation["trigger"], version: Operation["version"]): Operation {
  return {
    trigger,
    version,
    selective: false,
    outcome: "hangs",
    steps: [],
    obstacles: [],
    waits: [],
    unknownHealth: [],
    fixedByRetry: [],
    retries: 0,
    waitedForPerson: [],
  };
}

/** Runs a sync with its retries, keeping `operation` current. Its outcome stays `hangs` until it ends. */
export function* sync(context: SyncContext, compare: Comparer, operation: Operation): Waiting {
  const trigger = operation.trigger === "manual" ? "manual" : "automatic";
  const prune = trigger === "automatic" && automationOf(context.application)?.prune === true;
  const outOfSync = operation.comparison?.resources.filter(({ status }) => status !== "synced") ?? [];
  const only = operation.selective ? new Set(outOfSync.map(({ manifest }) => manifest.key)) : undefined;
  const limit = retryLimit(context.application, trigger);
  let first: Attempt | undefined;

  for (let retries = 0; ; retries++) {
    const attempt = new Attempt(context, compare, { prune, only });
    operation.unknownHealth = attempt.unknownHealth;
    const walk = attempt.run();
    let result = walk.next();
    for (; !result.done; result = walk.next()) {
      operation.steps = attempt.steps;
      operation.obstacles = attempt.obstacles;
      yield result.value;
    }
    first ??= attempt;
    operation.obstacles = attempt.obstacles;
    if (result.value) {
      const earlier = attempt === first ? [] : first.obstacles;
      operation.outcome = "succeeds";
      operation.steps = attempt.steps;
      // Keep the earlier attempts' likely obstacles, as a retry skips what they wrote. It does check the project and
      // the API.
      operation.obstacles.push(
        ...earlier.filter(
          (obstacle) => !isCertain(obstacle) && obstacle.type !== "project" && obstacle.type !== "unserved",
        ),
      );
      operation.fixedByRetry = earlier.filter(isCertain);
      operation.retries = retries;
      return;
    }
    // No recording shows a retry after a long wait, so the plan reports the first failure and stops there.
    const hasStalled = attempt.obstacles.some(
      (obstacle) => obstacle.type === "wait" && (obstacle.wait.deadline ?? 0) >= STALL_SECONDS,
    );
    if (hasStalled || retries >= Math.min(limit, SIMULATED_RETRIES)) {
      operation.outcome = "fails";
      operation.steps = first.steps;
      operation.retries = hasStalled ? 0 : limit;
      return;
    }
    // The backoff: other Applications get their turn.
    yield [];
  }
}
