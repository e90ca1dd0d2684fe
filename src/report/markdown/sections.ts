import type { Plan } from "../../model/plan.ts";
import type { Section, SectionId } from "../outline/section.ts";
import { columnsOf, sharedRows } from "../outline/table.ts";
import { entry } from "./blocks.ts";
import type { Part } from "./fit.ts";
import { tableHead, writeRow } from "./table.ts";
import { bullets, write } from "./write.ts";

/** What is kept when the comment is too long: [rank, share]. */
const priorities: Record<SectionId | "table" | "notices", [number, number]> = {
  notices: [0, 0.1],
  errors: [0, 0.45],
  deleted: [0, 0.3],
  unchecked: [1, 0.1],
  replaced: [1, 0.1],
  warnings: [2, 0.3],
  prunable: [2, 0.1],
  orphaned: [2, 0.1],
  table: [2, 0.1],
  checklist: [2, 0.1],
  anyway: [3, 0.03],
  remarks: [3, 0.03],
  rollout: [3, 0.03],
  charts: [3, 0.03],
  images: [3, 0.03],
  promotion: [3, 0.03],
  risk: [3, 0.03],
  assumptions: [3, 0.03],
  silenced: [3, 0.03],
  upgrades: [3, 0.2],
  live: [4, 0.15],
  diff: [4, 0.4],
  notes: [5, 0.1],
  revert: [5, 0.1],
  order: [7, 0.1],
};

/** Nobody reads more of these in a comment. The page has all, and so does a comment that is focused on one Application. */
const MOST_BYTES: Partial<Record<Fold["id"], number>> = {
  diff: 20_000,
  order: 3000,
  revert: 5000,
  notes: 5000,
  table: 5000,
};

interface Fold {
  id: keyof typeof priorities;
  title: string;
  /** What the fold's own line says. */
  summary: string;
  open?: boolean;
  join(shown: string[]): string;
}

function fold({ id, title, summary, open, join }: Fold, items: Part["items"]): Part {
  const [rank, share] = priorities[id];
  const frame = (shown: string[], omitted: number): string =>
    [
      `<details${open ? " open" : ""}><summary>${summary}</summary>`,
      ...(shown.length > 0 ? [join(shown)] : []),
      ...(omitted > 0 ? [`*${title}: ${omitted} more not shown here, for lack of room.*`] : []),
      "</details>",
    ].join("\n\n");
  return { rank, share, most: open ? undefined : MOST_BYTES[id], items, frame };
}

const MOST_NAMES = 20;

/** The table with all its rows, and more of their names. */
export function tablePart(plan: Plan): Part {
  const rows = sharedRows(plan, Number.POSITIVE_INFINITY, MOST_NAMES);
  const count = rows.reduce((sum, { applications }) => sum + applications.length, 0);
  const join = (shown: string[]): string => [tableHead(columnsOf(plan)), ...shown].join("\n");
  return fold(
    { id: "table", title: "Rows", summary: `Applications (${count})`, join },
    rows.map((row) => () => writeRow(row, 1500)),
  );
}

export function noticesPart(notices: readonly string[]): Part {
  return fold(
    { id: "notices", title: "Notices", summary: `More notices (${notices.length})`, join: (shown) => shown.join("\n") },
    notices.map((notice) => () => write(bullets([notice]))),
  );
}

export function sectionPart({ id, title, shape, items }: Section, longestCode: number, open: boolean): Part {
  const join = (shown: string[]): string => shown.join(shape === "lines" ? "\n" : "\n\n");
  return fold(
    { id, title, summary: `${title} (${items.length})`, open, join },
    items.map((item) => () => (shape === "lines" ? write(bullets([item.text])) : write(...entry(item, longestCode)))),
  );
}
