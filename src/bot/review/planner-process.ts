import { describeError } from "../http.ts";
import { useProxyFromEnvironment } from "../proxy.ts";
import type { Presented } from "./present.ts";
import { reviewChange, type Task } from "./review.ts";

export type Answer = ({ presented: Presented } | { error: string }) & { memoryBytes: number };

function withFrames(error: unknown): string {
  const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*/gm) ?? []) : [];
  return [describeError(error), ...frames].join("\n");
}

useProxyFromEnvironment();
const stopping = new AbortController();
let current: Promise<unknown> = Promise.resolve();

process.on("message", (task: Task) => {
  current = reviewChange(task, stopping.signal)
    .then(
      ({ review, html }) => ({ presented: { review, html } }),
      (error) => ({ error: withFrames(error) }),
    )
    .then((result) => process.connected && process.send?.({ ...result, memoryBytes: process.memoryUsage.rss() }));
});

// The service has gone, or wants no more of this plan. The abort ends the renderers and removes their files.
process.on("disconnect", () => {
  stopping.abort();
  void current.finally(() => process.exit());
});

// A signal to the whole process group is the service's to act on: it may be draining.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});
