import type { PhrasingContent } from "mdast";
import type { Plan } from "../../model/plan.ts";
import { ledgerLines } from "../outline/ledger.ts";
import type { ReportOptions } from "../outline/options.ts";
import { outline } from "../outline/outline.ts";
import { rows } from "../outline/table.ts";
import { headline, totals } from "../outline/verdict.ts";
import { bytes, fit } from "./fit.ts";
import { sectionPart, tableParts } from "./sections.ts";
import { paragraph, phrase, text, write } from "./write.ts";

/** GitHub takes 65,535 in a comment or a check's summary. The rest is for the bot's marker. */
const DEFAULT_LIMIT = 65_000;

const icons = { pass: "✅", warn: "⚠️", fail: "⛔", incomplete: "❓" };

export function comment(plan: Plan, options: ReportOptions): string {
  const { limit = DEFAULT_LIMIT, waived, notices = [] } = options;
  const title = `${waived ? "☑️" : icons[plan.verdict]} syncplan${waived ? ` (${waived})` : ""}: ${headline(plan)}`;
  const top = write(
    { type: "heading", depth: 3, children: phrase(title) },
    paragraph(...phrase(totals(plan))),
    ...ledgerLines(plan).map((line) => paragraph(...phrase(line))),
    ...notices.map((notice) => ({ type: "blockquote" as const, children: [paragraph(...phrase(notice))] })),
  );
  const bottom = write(paragraph(...footer(options)));
  const sections = outline(plan, options);
  // The fewer diffs there are, the more room each may take.
  const diffs = sections.find(({ id }) => id === "diff")?.items.length ?? 0;
  const longestCode = Math.floor(limit / Math.min(diffs + 3, 10));
  const parts = [...tableParts(rows(plan)), ...sections.map((each) => sectionPart(each, longestCode))];
  const middle = fit(parts, limit - bytes(top + bottom) - 5);
  return `${[top, middle, bottom].filter(Boolean).join("\n\n")}\n`;
}

function footer({ rerun = "Run `syncplan plan` to plan again", reportUrl }: ReportOptions): PhrasingContent[] {
  if (reportUrl === undefined) return phrase(`${rerun} · \`syncplan plan --format html\` writes the full report`);
  return [...phrase(rerun), text(" · "), { type: "link", url: reportUrl, children: [text("Full report")] }];
}
