import type { ApplicationPlan, Severity, Step } from "../../model/plan.ts";

/** What a report says, in no format yet. Every string but `code` is prose, in which backticks mark code. */
export interface Section {
  id: SectionId;
  title: string;
  /** `lines` are a sentence each; `entries` have a lead and blocks of their own. */
  shape: "lines" | "entries";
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
  | "charts"
  | "images"
  | "upgrades"
  | "notes"
  | "order"
  | "diff"
  | "live"
  | "revert"
  | "assumptions"
  | "silenced";

export interface Item {
  severity?: Severity;
  lead?: string;
  text: string;
  blocks?: Block[];
  applications: ApplicationPlan[];
}

export type Block =
  | { type: "text"; text: string }
  /** With `steps`, the lines sum them up, and a format that has room draws the steps instead. */
  | { type: "list"; lines: string[]; ordered: boolean; steps?: Step[] }
  | { type: "code"; code: string; language: "diff" | "sh" | "text" };

export function listBlock(lines: string[] = [], ordered = false): Block[] {
  return lines.length > 0 ? [{ type: "list", lines, ordered }] : [];
}

export function commandBlock(commands: string[] = []): Block[] {
  return commands.length > 0 ? [{ type: "code", code: commands.join("\n"), language: "sh" }] : [];
}
