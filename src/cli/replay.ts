import { withoutLiveAccess } from "../follow/live-access.ts";
import { UnusableInput } from "../io/errors.ts";
import { Snapshot } from "../io/git/snapshot.ts";
import { readConfig } from "../load/open/config.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { Config } from "../model/config/config.ts";
import { plan } from "../plan/index.ts";
import { clip, shortCommit } from "../report/outline/text.ts";
import { printable, withProgress } from "./progress.ts";
import type { PastChange } from "./replay/history.ts";
import { lastChanges } from "./replay/history.ts";
import { printReplay } from "./replay/print.ts";
import type { ReplayedChange, ReplaySummary } from "./replay/summary.ts";
import { rankRemedies, summarizeFailure, summarizePlan } from "./replay/summary.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { runtimeFor } from "./runtime.ts";

interface ReplayOptions extends RepositoryOptions {
  last: number;
  branch?: string;
  format: "terminal" | "json";
}

async function replayChange(change: PastChange, request: LoadRequest): Promise<ReplayedChange> {
  let blockIncomplete: boolean | undefined;
  // The first configuration is the one that governs. A plan may go on to load earlier commits.
  const onConfig = ({ gate }: Config): void => {
    blockIncomplete ??= gate.blockIncomplete;
  };
  try {
    const planned = await plan({ ...request, base: change.parent, head: change.commit, onConfig });
    return summarizePlan(change, planned, blockIncomplete ?? true);
  } catch (error) {
    if (request.signal?.aborted) throw error;
    return summarizeFailure(change, error instanceof UnusableInput ? error.message : `syncplan failed (${error}).`);
  }
}

export async function replayCommand(options: ReplayOptions): Promise<void> {
  const { repo, config: configFile, last, format } = options;
  const { branch: targetBranch, changes } = await lastChanges(repo, options.branch, last);
  // A file that cannot be used is the user's to mend now. A commit's own configuration is history.
  if (configFile) await readConfig(Snapshot.of([]), { configFile });
  const runtime = withoutLiveAccess(runtimeFor(options));

  const replayed: ReplayedChange[] = [];
  for (const change of changes) {
    const position = `[${replayed.length + 1}/${changes.length}] ${shortCommit(change.commit)}`;
    const result = await withProgress(({ onProgress, signal }) =>
      replayChange(change, { repo, configFile, targetBranch, runtime, signal, onProgress }),
    );
    console.error(printable(`${position} ${result.verdict.padEnd(10)} ${clip(change.subject, 80)}`));
    replayed.push(result);
  }
  const summary: ReplaySummary = { schemaVersion: 1, changes: replayed, remedies: rankRemedies(replayed) };
  process.stdout.write(format === "json" ? `${JSON.stringify(summary, null, 2)}\n` : printReplay(summary));
}
