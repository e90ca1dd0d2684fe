import * as z from "zod";
import { unique } from "../util/group.ts";
import { command, quote } from "./shell.ts";

/** What going back needs of Argo CD, besides the revert in Git. */
export const revertStepsSchema = z.object({
  before: z.array(z.string()).describe("Commands to run before the revert is merged."),
  roots: z.array(z.string()).describe("Once it is merged: the commands that bring Applications their old spec."),
  after: z.array(z.string()).describe("After those: the commands for the Application itself."),
});

export type RevertSteps = z.infer<typeof revertStepsSchema>;

/** What keeps a revert from being clean, the most pressing first. */
export const revertConsequenceSchema = z.enum([
  "blocked-by-operation",
  "application-stays",
  "hangs",
  "fails",
  "self-managed",
  "data-not-restored",
  "deletes-data",
  "migration-stays",
]);

export type RevertConsequence = z.infer<typeof revertConsequenceSchema>;

/** Each in a few words, for a table cell. */
export const REVERT_CONSEQUENCES: Readonly<Record<RevertConsequence, string>> = {
  "blocked-by-operation": "terminate the operation first",
  "application-stays": "delete the Application",
  hangs: "hangs",
  fails: "fails",
  "self-managed": "by hand, if Argo CD stops working",
  "data-not-restored": "does not restore the data",
  "deletes-data": "deletes data",
  "migration-stays": "does not undo the migration",
};

/** A pull request: its target, that branch's tip when it was planned, and its own last commit. */
export interface RevertedChange {
  targetBranch: string;
  commits: { base: string; head: string };
}

export function terminateCommand(application: string): string {
  return `${command("argocd", "app", "terminate-op", application)} || true  # it may have ended by itself`;
}

export function syncCommand(application: string): string {
  return command("argocd", "app", "sync", application);
}

/**
 * A squash or a rebase leaves the pull request's commits off the target branch. So its net change is fetched by id and
 * made into one commit, whose revert applies however it was merged. That goes to a new branch, which no rule protects.
 */
function gitCommands({ targetBranch, commits: { base, head } }: RevertedChange): string[] {
  const short = head.slice(0, 7);
  const branch = `revert-${short}`;
  const forkPoint = command("git", "merge-base", base, head);
  const netChange = `git commit-tree -m change -p "$(${forkPoint})" ${quote(`${head}^{tree}`)}`;
  return [
    command("git", "fetch", "origin", targetBranch, head),
    command("git", "switch", "--no-track", "--create", branch, `origin/${targetBranch}`),
    `git revert --no-commit "$(${netChange})"`,
    command("git", "commit", "--message", `Revert ${short}`),
    `${command("git", "push", "origin", branch)}  # then open a pull request from it, and merge that`,
  ];
}

/** A sync before the merge would deploy the bad change again. The revert is in once merging it would add nothing. */
function awaitMerge({ targetBranch }: RevertedChange): string {
  const target = `origin/${targetBranch}`;
  const merged = command("git", "merge-tree", target, "HEAD");
  const isIn = `${command("git", "fetch", "--quiet", "origin", targetBranch)} && git diff --quiet ${quote(target)} "$(${merged})"`;
  return `until ${isIn}; do sleep 5; done  # waits for that merge`;
}

/** The commands that take the whole change back, in order. Each must succeed before the next is run. */
export function revertCommands(change: RevertedChange, steps: readonly RevertSteps[]): string[] {
  const all = (part: keyof RevertSteps): string[] => steps.flatMap((each) => each[part]);
  const afterMerge = unique([...all("roots"), ...all("after")]);
  return [
    ...unique(all("before")),
    ...gitCommands(change),
    ...(afterMerge.length > 0 ? [awaitMerge(change), ...afterMerge] : []),
  ];
}

/** For pasting into a shell, which would otherwise go on after a conflict. */
export function asScript(commands: readonly string[]): string[] {
  return ["(", "set -e", ...commands, ")"];
}
