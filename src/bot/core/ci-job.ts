import type { Comments, Labels } from "./forge.ts";

/** What a CI job is asked to review. */
export interface CiJob {
  repository: string;
  url: string;
  defaultBranch?: string;
  head: string;
  target: string;
  /** The commit to compare with, where that is not the target's tip. */
  base?: string;
  /** In a stack: the head of the pull request below it. */
  below?: string;
  fork: boolean;
  commentLimit: number;
  /** Absent where there is no token, or nothing to comment on. */
  conversation?: { number: number; comments: Comments; labels: Labels; head(): Promise<string> };
}
