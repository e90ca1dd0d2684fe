import { tmpdir } from "node:os";
import { dirname } from "node:path";
import type { ApiServerSupply } from "../../io/api-server/supply.ts";
import { SpareServer } from "../../io/api-server/supply.ts";
import { UnusableInput } from "../../io/errors.ts";
import { GitError } from "../../io/git/git.ts";
import { limitGarbage } from "../../io/process/heap.ts";
import { DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { ArgoMessages } from "../../plan/messages.ts";
import { withoutSecrets } from "../../plan/messages.ts";
import { ContentMemo } from "../../util/content-memo.ts";
import { isExhaustion } from "../core/exhaustion.ts";
import type { Pull, Remote } from "../core/forge.ts";
import { describeError } from "../core/http.ts";
import { useProxyFromEnvironment } from "../core/proxy.ts";
import type { QueueEntry } from "../review/landing.ts";
import { reviewLanding } from "../review/landing.ts";
import type { Presented } from "../review/present.ts";
import type { ReviewTask } from "../review/review.ts";
import { applyPolicy } from "../settings/policy.ts";
import { checkout, fetchCommits, type Mirrors } from "./checkout.ts";
import { removeFolder, watchDisks } from "./machine.ts";

/** A task whose repository is yet to be fetched. */
export interface PlanRequest extends Omit<ReviewTask, "request"> {
  request: Omit<ReviewTask["request"], "repo" | "base">;
  mirrors: Mirrors;
  remote: Remote;
  pull: Pull;
  /** For an entry of a merge queue: all entries for its target. */
  queue?: QueueEntry[];
}

/** Asks for Argo CD's messages without the Secret values that they quote. */
export interface HidingRequest extends Omit<PlanRequest, "presentation"> {
  messages: ArgoMessages;
}

/** `machine-fault`: a disk was full, or the like. Whatever the plan said then is not to be trusted. */
export type PlanFailure = { result: "unfetched" | "crashed" | "machine-fault"; error: string } | { result: "timeout" };

export type PlanResult = ({ result: "reviewed"; base: string } & Presented) | PlanFailure;

export interface PlannerReply {
  outcome: PlanResult | { result: "hidden"; texts?: string[] };
  memoryBytes: number;
}

async function fetchAndReview(
  { mirrors, remote, pull, queue, ...task }: PlanRequest,
  signal: AbortSignal,
  apiServers: ApiServerSupply,
): Promise<PlanResult> {
  try {
    const { repo, base, tip } = await checkout(mirrors, remote, pull, signal);
    const landing = { below: pull.below, queue: queue && { tip, parent: pull.base, entries: queue } };
    const whole = { ...task, request: { ...task.request, repo, base } };
    const { review, html } = await reviewLanding(whole, landing, signal, apiServers);
    return { result: "reviewed", base, review, html };
  } catch (error) {
    if (isExhaustion(String(error))) return { result: "machine-fault", error: describeError(error) };
    if (error instanceof GitError || error instanceof UnusableInput)
      return { result: "unfetched", error: error.message };
    const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*/gm) ?? []) : [];
    return { result: "crashed", error: [describeError(error), ...frames].join("\n") };
  }
}

async function hide(
  { mirrors, remote, pull, policy, request, messages }: HidingRequest,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  const repo = await fetchCommits(mirrors, remote, { target: pull.target, commits: messages.commits }, signal);
  return withoutSecrets({ ...request, repo, signal, policy: (own) => applyPolicy(policy, own).config }, messages);
}

async function answer(
  request: PlanRequest | HidingRequest,
  signal: AbortSignal,
  apiServers: ApiServerSupply,
): Promise<PlannerReply["outcome"]> {
  if ("messages" in request) return { result: "hidden", texts: await hide(request, signal).catch(() => undefined) };
  const stopWatching = watchDisks({ TMPDIR: tmpdir(), SYNCPLAN_DATA_DIR: dirname(request.mirrors.root) });
  const result = await fetchAndReview(request, signal, apiServers);
  const error = stopWatching();
  return error ? { result: "machine-fault", error } : result;
}

/** A spare API server starts only once no plan has come for this long, so that the two do not share a core. */
const IDLE_MS = 500;

function serve(): void {
  const stopping = new AbortController();
  let current: Promise<unknown> = Promise.resolve();
  let spare: SpareServer | undefined;
  let refill: NodeJS.Timeout | undefined;
  /** Plans of one repository that follow each other parse its files once. */
  let last: { url: string; memo: ContentMemo } | undefined;

  process.on("message", (request: PlanRequest | HidingRequest) => {
    clearTimeout(refill);
    spare ??= new SpareServer(request.request.runtime, DEFAULT_KUBERNETES);
    const { url } = request.remote;
    if (last?.url !== url) last = { url, memo: new ContentMemo() };
    const { memo } = last;
    request.request.memo = memo;
    current = answer(request, stopping.signal, spare).then((outcome) => {
      memo.forgetUnused();
      if (!process.connected) return;
      process.send?.({ outcome, memoryBytes: process.memoryUsage.rss() } satisfies PlannerReply);
      refill = setTimeout(() => spare?.refill(), IDLE_MS);
    });
  });

  // The service has gone, or wants no more of this plan. The abort ends the renderers.
  process.on("disconnect", async () => {
    clearTimeout(refill);
    stopping.abort();
    await Promise.allSettled([current, spare?.close()]);
    // The service would remove the folder too, but it may have been killed.
    await removeFolder(tmpdir());
    process.exit();
  });

  // Ignore signals to the process group: the service decides when this ends, as it may be letting plans finish.
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => {});
}

limitGarbage();
useProxyFromEnvironment();
serve();
