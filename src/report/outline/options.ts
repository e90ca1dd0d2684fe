import type { RuleDescription } from "../../model/rule.ts";

export interface ReportOptions {
  /** SARIF describes each rule that it reports. */
  rules?: readonly RuleDescription[];
  /** The page: nothing is cut for lack of room. */
  isWhole?: boolean;
  /** Whether `/syncplan revert` opens a revert here. */
  canRevert?: boolean;
  /** Terminal only. */
  color?: boolean;
  /** Markdown only: the most bytes. The default fits a comment on GitHub. */
  limit?: number;
  /** Markdown only: where the HTML report is. */
  reportUrl?: string;
  /** Markdown only: a sentence on how to run again. */
  rerun?: string;
  /** Why a plan that would block does not, in a word or two. */
  waived?: string;
  /** Sentences to show under the verdict. */
  notices?: readonly string[];
  /** Who accepted a finding, by its id. */
  acceptedBy?: ReadonlyMap<string, string>;
  /** Show order, diffs and reverts for this Application or environment alone, unfolded. The verdict stays whole. */
  focus?: string;
}
