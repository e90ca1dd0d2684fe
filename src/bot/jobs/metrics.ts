import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Queue } from "../backend/backend.ts";

export interface Metrics {
  registry: Registry;
  webhookSeconds: Histogram<"forge" | "status">;
  jobs: Counter<"queue" | "result">;
  reviews: Counter<"forge" | "state">;
  predictions: Counter<"result">;
  planSeconds: Histogram;
  forgeRequests: Counter<"status">;
  refusals: Counter<"forge" | "feature">;
  tokenExpiry: Gauge<"forge">;
}

/** No label names a repository: the endpoint has no login. */
export function createMetrics(queues: Record<string, Queue>): Metrics {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name: `syncplan_${name}`, help, registers: [registry] });
  collectDefaultMetrics({ register: registry });
  new Gauge({
    ...named("queue_jobs", "Jobs that wait or run."),
    labelNames: ["queue"],
    async collect() {
      const sizes = Object.entries(queues).map(async ([name, queue]) => {
        this.set({ queue: name }, await queue.size().catch(() => Number.NaN));
      });
      await Promise.all(sizes);
    },
  });
  const predictions = new Counter({
    ...named("predictions_total", "Followed Applications, by whether the plan foretold their sync."),
    labelNames: ["result"],
  });
  // A ratio needs both series from the start.
  for (const result of ["held", "missed"]) predictions.inc({ result }, 0);
  return {
    registry,
    webhookSeconds: new Histogram({
      ...named("webhook_duration_seconds", "Time to answer a webhook."),
      labelNames: ["forge", "status"],
    }),
    jobs: new Counter({ ...named("jobs_total", "Runs of jobs."), labelNames: ["queue", "result"] }),
    reviews: new Counter({ ...named("reviews_total", "Reviews, by their status."), labelNames: ["forge", "state"] }),
    predictions,
    planSeconds: new Histogram({
      ...named("plan_duration_seconds", "Time to fetch and plan a change."),
      buckets: [0.5, 1, 2, 5, 10, 30, 60, 180, 600],
    }),
    refusals: new Counter({
      ...named("forge_refusals_total", "Requests that a forge refused for want of a permission."),
      labelNames: ["forge", "feature"],
    }),
    tokenExpiry: new Gauge({
      ...named("token_expiry_timestamp_seconds", "When the forge's token ends. 0 once it is refused."),
      labelNames: ["forge"],
    }),
    forgeRequests: new Counter({
      ...named("forge_requests_total", "Answers from the forges."),
      labelNames: ["status"],
    }),
  };
}
