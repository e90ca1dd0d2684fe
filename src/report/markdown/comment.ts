import type { PhrasingContent } from "mdast";
import type { Plan } from "../../model/plan.ts";
import type { ReportOptions } from "../outline/options.ts";
import { outline } from "../outline/outline.ts";
import type { SectionId } from "../outline/section.ts";
import { bytes, fit, type Part } from "./fit.ts";
import { opening } from "./opening.ts";
import { noticesPart, sectionPart, tablePart } from "./sections.ts";
import { paragraph, phrase, text, write } from "./write.ts";

/** These come after the whole table. */
const DETAIL: SectionId[] = ["upgrades", "notes", "diff", "order", "live", "revert", "risk", "assumptions", "silenced"];

/** GitHub takes 65,535 in a comment or a check's summary. The rest is for the bot's marker. */
const DEFAULT_LIMIT = 65_000;

export function comment(plan: Plan, options: ReportOptions): string {
  const { limit = DEFAULT_LIMIT, focus } = options;
  const { markdown: top, sections, notices, isTableCut } = opening(plan, outline(plan, options), options, limit / 3);
  const bottom = write(paragraph(...footer(options)));
  // The fewer diffs there are, the more room each may take.
  const diffs = sections.find(({ id }) => id === "diff")?.items.length ?? 0;
  const longestCode = Math.floor(limit / Math.min(diffs + 3, 10));
  const folds = (detail: boolean): Part[] =>
    sections
      .filter(({ id }) => DETAIL.includes(id) === detail)
      .map((each) => sectionPart(each, longestCode, focus !== undefined && detail && !each.folded));
  const parts = [
    ...(notices.length > 0 ? [noticesPart(notices)] : []),
    ...folds(false),
    ...(isTableCut ? [tablePart(plan)] : []),
    ...folds(true),
  ];
  const middle = fit(parts, limit - bytes(top + bottom) - 5);
  return `${[top, middle, bottom].filter(Boolean).join("\n\n")}\n`;
}

function footer({ rerun = "Run `syncplan plan` to plan again", reportUrl }: ReportOptions): PhrasingContent[] {
  if (reportUrl === undefined) return phrase(`${rerun} · \`syncplan plan --format html\` writes the full report`);
  return [...phrase(rerun), text(" · "), { type: "link", url: reportUrl, children: [text("Full report")] }];
}
