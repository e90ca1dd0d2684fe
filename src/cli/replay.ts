import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutLiveAccess } from "../follow/live-access.ts";
import { UnusableInput } from "../io/errors.ts";
import { git } from "../io/git/git.ts";
import { Snapshot } from "../io/git/snapshot.ts";
import { CONFIG_FILES, readConfig } from "../load/open/config.ts";
import { clip, shortCommit } from "../report/outline/text.ts";
import { replayChange } from "./replay/change.ts";
import type { PastChange } from "./replay/history.ts";
import { lastChanges } from "./replay/history.ts";
import { printReplay } from "./replay/print.ts";
import type { ReplayedChange, ReplaySummary } from "./replay/summary.ts";
import { rankRemedies } from "./replay/summary.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { runtimeFor } from "./runtime.ts";
import { resolveBranch } from "./shared/branch.ts";
import { printStep, withProgress } from "./shared/progress.ts";

interface ReplayOptions extends RepositoryOptions {
  last: number;
  branch?: string;
  format: "terminal" | "json";
}

/** A file that was just written, by hand or by `init`, stands in for the configuration that earlier commits lack. */
async function configFor({ parent }: PastChange, root: string): Promise<string | undefined> {
  const file = CONFIG_FILES.map((name) => join(root, name)).find((path) => existsSync(path));
  return file && !(await git(root, ["ls-tree", parent, "--", ...CONFIG_FILES])) ? file : undefined;
}

export async function replayCommand(options: ReplayOptions): Promise<void> {
  const { repo, config, last, format } = options;
  const { commit, branch: targetBranch, root } = await resolveBranch(repo, options.branch);
  const changes = await lastChanges(repo, commit, last);
  if (!changes.length)
    throw new UnusableInput(
      `${targetBranch ?? commit} has no history here. In a shallow clone, run git fetch --unshallow.`,
    );
  // Fail at once on a broken file in the working tree. A past commit's broken configuration only fails that commit.
  if (config) await readConfig(Snapshot.of([]), { configFile: config });
  const runtime = withoutLiveAccess(runtimeFor(options));

  const replayed: ReplayedChange[] = [];
  for (const change of changes) {
    const position = `[${replayed.length + 1}/${changes.length}] ${shortCommit(change.commit)}`;
    const configFile = config ?? (await configFor(change, root));
    const result = await withProgress(({ onProgress, signal }) =>
      replayChange(change, { repo, configFile, targetBranch, runtime, signal, onProgress }),
    );
    printStep(`${position} ${result.verdict.padEnd(10)} ${clip(change.subject, 80)}`);
    replayed.push(result);
  }
  const summary: ReplaySummary = { schemaVersion: 1, changes: replayed, remedies: rankRemedies(replayed) };
  process.stdout.write(format === "json" ? `${JSON.stringify(summary, null, 2)}\n` : printReplay(summary));
}
