import type { ApplicationPlan, Step } from "../../model/plan.ts";
import type { Severity } from "../../model/rule.ts";

import type { Group } from "../../util/group.ts";

/** What a report says, in no format yet. Every string but `code` is prose, in which backticks mark code. */
export interface Section {
  id: SectionId;
  title: string;
  /** `lines` are a sentence each; `entries` have a lead and blocks of their own. */
  shape: "lines" | "entries";
  /** Whether it is detail, which a reader opens on demand. */
  folded: boolean;
  items: Item[];
}

export type SectionId =
  | "errors"
  | "unchecked"
  | "deleted"
  | "replaced"
  | "prunable"
  | "orphaned"
  | "warnings"
  | "checklist"
  | "anyway"
  | "remarks"
  | "rollout"
  | "charts"
  | "images"
  | "promotion"
  | "upgrades"
  | "notes"
  | "order"
  | "diff"
  | "live"
  | "revert"
  | "risk"
  | "assumptions"
  | "silenced";

export interface Item {
  severity?: Severity;
  lead?: string;
  text: string;
  blocks?: Block[];
  applications: ApplicationPlan[];
  /** Where one item speaks for several resources or Applications: what each would say alone. */
  parts?: () => Item[];
}

export type Block =
  | { type: "text" | "fix"; text: string }
  /** With `steps`, the lines sum them up, and a format that has room draws the steps instead. */
  | { type: "list"; lines: string[]; ordered: boolean; steps?: Step[] }
  /**
   * `label` names its Applications, if others get different code. `note` says what it is. A `patch` is for copying, and
   * a `diff` for reading.
   */
  | { type: "code"; code: string; language: "diff" | "patch" | "sh" | "text"; label?: string; note?: string };

/** One item for a group, which keeps what each member would say alone. */
export function merged<T>(group: Group<T>, tell: (members: Group<T>) => Item): Item {
  return { ...tell(group), parts: group.length > 1 ? () => group.map((member) => tell([member])) : undefined };
}

export function listBlock(lines: string[] = [], ordered = false): Block[] {
  return lines.length > 0 ? [{ type: "list", lines, ordered }] : [];
}

export function commandBlock(commands: string[] = []): Block[] {
  return commands.length > 0 ? [{ type: "code", code: commands.join("\n"), language: "sh" }] : [];
}
