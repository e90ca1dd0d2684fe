import { GitError } from "../../io/git/git.ts";
import type { Pull, Remote } from "../core/forge.ts";
import { describeError } from "../core/http.ts";
import { useProxyFromEnvironment } from "../core/proxy.ts";
import type { Presented } from "../review/present.ts";
import { type ReviewTask, reviewChange } from "../review/review.ts";
import { checkout, type Mirrors } from "./checkout.ts";

/** A task whose repository is yet to be fetched. */
export interface PlanRequest extends Omit<ReviewTask, "request"> {
  request: Omit<ReviewTask["request"], "repo" | "base">;
  mirrors: Mirrors;
  remote: Remote;
  pull: Pull;
}

export type PlanResult =
  | ({ result: "reviewed"; base: string } & Presented)
  | { result: "unfetched" | "crashed"; error: string }
  | { result: "timeout" };

export interface PlannerReply {
  outcome: PlanResult;
  memoryBytes: number;
}

async function fetchAndReview(
  { mirrors, remote, pull, ...task }: PlanRequest,
  signal: AbortSignal,
): Promise<PlanResult> {
  try {
    const fetched = await checkout(mirrors, remote, pull, signal);
    const { review, html } = await reviewChange({ ...task, request: { ...task.request, ...fetched } }, signal);
    return { result: "reviewed", base: fetched.base, review, html };
  } catch (error) {
    if (error instanceof GitError) return { result: "unfetched", error: error.message };
    const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*/gm) ?? []) : [];
    return { result: "crashed", error: [describeError(error), ...frames].join("\n") };
  }
}

useProxyFromEnvironment();
const stopping = new AbortController();
let current: Promise<unknown> = Promise.resolve();

process.on("message", (request: PlanRequest) => {
  current = fetchAndReview(request, stopping.signal).then((outcome) => {
    if (process.connected) process.send?.({ outcome, memoryBytes: process.memoryUsage.rss() } satisfies PlannerReply);
  });
});

// The service has gone, or wants no more of this plan. The abort ends the renderers and removes their files.
process.on("disconnect", () => {
  stopping.abort();
  void current.finally(() => process.exit());
});

// A signal to the whole process group is the service's to act on: it may be draining.
for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});
