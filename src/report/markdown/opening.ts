import type { Plan } from "../../model/plan.ts";
import { getOrCreate } from "../../util/group.ts";
import type { ReportOptions } from "../outline/options.ts";
import { gravest } from "../outline/outline.ts";
import type { Block, Item, Section } from "../outline/section.ts";
import { columnsOf, type Row, sharedRows } from "../outline/table.ts";
import { clipProse } from "../outline/text.ts";
import { headline, totals } from "../outline/verdict.ts";
import { block, entry } from "./blocks.ts";
import { type FactLine, factLines } from "./facts.ts";
import { bytes } from "./fit.ts";
import { tableHead, writeRow } from "./table.ts";
import { bullets, paragraph, phrase, write } from "./write.ts";

/** The most lines of Markdown above the first fold, blank ones included. Two of them are reserved for the footer. */
export const MOST_OPEN_LINES = 25;

const MOST_NOTICES = 3;
const MOST_ROWS = 8;
const LONGEST_MESSAGE = 700;
const LONGEST_CODE = 1500;

const icons = { pass: "✅", warn: "⚠️", fail: "⛔", incomplete: "❓" };

/** All that stands before the first fold, and what it leaves for the folds. */
export interface Opening {
  markdown: string;
  sections: Section[];
  notices: string[];
  /** Whether the table lacks a row or a name. */
  isTableCut: boolean;
}

/** How much of what is optional is shown. */
interface Layout {
  rows: number;
  blocks: Block[];
  facts: FactLine[];
}

function top(plan: Plan, { waived, notices = [] }: ReportOptions): string {
  const title = `${waived ? "☑️" : icons[plan.verdict]} syncplan${waived ? ` (${waived})` : ""}: ${headline(plan)}`;
  const shown = notices.slice(0, MOST_NOTICES);
  const quoted = shown.length > 1 ? [bullets(shown)] : shown.map((notice) => paragraph(...phrase(notice)));
  return write(
    { type: "heading", depth: 3, children: phrase(title) },
    paragraph(...phrase(totals(plan))),
    ...(shown.length > 0 ? [{ type: "blockquote" as const, children: quoted }] : []),
  );
}

function table(plan: Plan, rows: Row[], most: number): string {
  if (rows.length === 0) return "";
  const columns = columnsOf(plan);
  const shown = rows.length > most ? rows.slice(0, most - 1) : rows;
  const rest = rows.slice(shown.length).reduce((sum, { applications }) => sum + applications.length, 0);
  const more = columns.map((column) => ({
    text: column === "Application" ? `and ${rest} more` : "",
  }));
  const all = rest > 0 ? [...shown, { applications: [], cells: more }] : shown;
  return [tableHead(columns), ...all.map((row) => writeRow(row, 200))].join("\n");
}

/** The optional additions to the opening, the most wanted first. Each is kept if there is still room. */
function wishesFor(blocks: Block[], facts: FactLine[]): ((layout: Layout) => Layout)[] {
  const rowsUpTo = (from: number, to: number) =>
    Array.from({ length: to - from + 1 }, (_, i) => (layout: Layout) => ({ ...layout, rows: from + i }));
  const ofRank = (rank: number) =>
    facts
      .filter((fact) => fact.rank === rank)
      .map((fact) => (layout: Layout) => ({ ...layout, facts: [...layout.facts, fact] }));
  // Leave out commands that are for one Application: shown alone, they would be taken for everyone's.
  const forAll = blocks.filter((each) => each.type !== "text" && !(each.type === "code" && each.label));
  return [
    ...rowsUpTo(3, 4),
    ...ofRank(1),
    ...forAll.map((each) => (layout: Layout) => ({ ...layout, blocks: [...layout.blocks, each] })),
    ...ofRank(2),
    ...rowsUpTo(5, MOST_ROWS),
  ];
}

/** The sections without what the opening has said. */
function remainder(sections: Section[], worst: Item | undefined, { blocks, facts }: Layout): Section[] {
  const rest = (item: Item): Item[] => {
    if (item !== worst || item.text.length > LONGEST_MESSAGE) return [item];

    const unshown = (item.blocks ?? []).filter((each) => !blocks.includes(each));
    return unshown.length > 0 ? [{ ...item, text: "", blocks: unshown }] : [];
  };
  return sections
    .filter(({ id }) => facts.every(({ replaces }) => replaces !== id))
    .map((section) => {
      const isBegun = worst !== undefined && section.items.includes(worst);
      return isBegun
        ? { ...section, title: `${section.title}, continued`, items: section.items.flatMap(rest) }
        : section;
    })
    .filter(({ items }) => items.length > 0);
}

/** The verdict, the worst finding with its fix, the table, and one line each for deletions and the rest. */
export function opening(plan: Plan, sections: Section[], options: ReportOptions, mostBytes: number): Opening {
  const worst = gravest(sections)?.items[0];
  const blocks = worst?.blocks ?? [];
  const facts = factLines(plan, sections, worst);
  const head = top(plan, options);
  const rowsFor = new Map<number, Row[]>();
  const rows = ({ rows: most }: Layout): Row[] => getOrCreate(rowsFor, most, () => sharedRows(plan, most));
  const finding = (layout: Layout): string =>
    worst
      ? write(
          ...entry({ ...worst, text: clipProse(worst.text, LONGEST_MESSAGE), blocks: [] }, LONGEST_CODE),
          ...blocks.filter((each) => layout.blocks.includes(each)).flatMap((each) => block(each, LONGEST_CODE)),
        )
      : "";
  const draw = (layout: Layout): string => {
    const lines = facts.filter((fact) => layout.facts.includes(fact)).map(({ line }) => line);
    return [head, finding(layout), table(plan, rows(layout), layout.rows), lines.join("\n")]
      .filter(Boolean)
      .join("\n\n");
  };
  const fits = (markdown: string): boolean =>
    markdown.split("\n").length + 2 <= MOST_OPEN_LINES && bytes(markdown) <= mostBytes;

  const least: Layout = {
    rows: 2,
    blocks: blocks.filter(({ type }) => type === "fix").slice(0, 1),
    facts: facts.filter(({ rank }) => rank === 0),
  };
  const layout = wishesFor(blocks, facts).reduce((kept, wish) => (fits(draw(wish(kept))) ? wish(kept) : kept), least);
  return {
    markdown: draw(layout),
    sections: remainder(sections, worst, layout),
    notices: (options.notices ?? []).slice(MOST_NOTICES),
    isTableCut: rows(layout).length > layout.rows || rows(layout).some(({ applications }) => applications.length > 3),
  };
}
