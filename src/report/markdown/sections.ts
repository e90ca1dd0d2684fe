import type { RootContent } from "mdast";
import { plural } from "../../model/prose.ts";
import type { Block, Item, Section, SectionId } from "../outline/section.ts";
import { type Cell, columns, type Row } from "../outline/table.ts";
import { clip } from "../outline/text.ts";
import type { Part } from "./fit.ts";
import { bullets, fence, paragraph, phrase, strong, tableRow, text, write } from "./write.ts";

/** What is kept when the comment is too long: [rank, share]. */
const priorities: Record<SectionId | "table" | "rest", [number, number]> = {
  errors: [0, 0.45],
  deleted: [0, 0.3],
  unchecked: [1, 0.1],
  replaced: [1, 0.1],
  table: [1, 0.1],
  warnings: [2, 0.3],
  prunable: [2, 0.1],
  orphaned: [2, 0.1],
  charts: [3, 0.03],
  images: [3, 0.03],
  assumptions: [3, 0.03],
  silenced: [3, 0.03],
  upgrades: [3, 0.2],
  live: [4, 0.15],
  diff: [4, 0.4],
  notes: [5, 0.1],
  revert: [5, 0.1],
  rest: [6, 0.1],
  order: [7, 0.1],
};

function part(id: keyof typeof priorities, items: Part["items"], frame: Part["frame"]): Part {
  const [rank, share] = priorities[id];
  return { rank, share, items, frame };
}

function fold(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

function withOmitted(body: string, omitted: number, what: string): string {
  return [body, omitted > 0 && `*${what}: ${omitted} more not shown here, for lack of room.*`]
    .filter(Boolean)
    .join("\n\n");
}

/** More rows than this would push the findings off the first screen. */
const OPEN_ROWS = 10;

export function tableParts(rows: Row[]): Part[] {
  const cell = ({ text: prose, alarming }: Cell) => (alarming ? [strong(prose)] : phrase(clip(prose, 300)));
  const lines = rows.map((row) => () => tableRow(row.cells.map(cell)));
  const head = `| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}`;
  const table = (shown: string[], omitted: number): string =>
    withOmitted(shown.length > 0 ? [head, ...shown].join("\n") : "", omitted, "Applications");
  const rest = lines.length > OPEN_ROWS + 2 ? lines.splice(OPEN_ROWS) : [];
  return [
    part("table", lines, table),
    part("rest", rest, (shown, omitted) => fold(plural(rest.length, "more Application"), table(shown, omitted))),
  ].filter(({ items }) => items.length > 0);
}

export function sectionPart(section: Section, longestCode: number): Part {
  const { id, title, shape, folded, items } = section;
  const inline = shape === "lines" && !folded && items.length === 1;
  const writers = items.map((item) => () => {
    if (shape === "entries") return write(...entry(item, longestCode));
    return inline
      ? write(paragraph(strong(`${title}:`), text(" "), ...phrase(item.text)))
      : write(bullets([item.text]));
  });
  return part(id, writers, (shown, omitted) => {
    const body = withOmitted(shown.join(shape === "lines" ? "\n" : "\n\n"), omitted, title);
    if (folded) return fold(`${title} (${items.length})`, body);
    return inline || id === "errors" || id === "warnings" ? body : `**${title}**\n\n${body}`;
  });
}

const icons = { error: "⛔ ", warning: "⚠️ ", note: "" };

function entry({ severity, lead, text: prose, blocks = [] }: Item, longestCode: number): RootContent[] {
  const opening = [
    ...(severity ? [text(icons[severity])] : []),
    ...(lead ? [strong(lead), ...(prose ? [text(" ")] : [])] : []),
  ];
  return [paragraph(...opening, ...phrase(prose)), ...blocks.flatMap((each) => block(each, longestCode))];
}

const LONGEST_LIST = 30;

function block(content: Block, longestCode: number): RootContent[] {
  const cut = (count: number): RootContent[] =>
    count > 0
      ? [paragraph({ type: "emphasis", children: [text(`${plural(count, "more line")} not shown here.`)] })]
      : [];
  switch (content.type) {
    case "text":
      return [paragraph(...phrase(content.text))];
    case "list":
      return [
        bullets(content.lines.slice(0, LONGEST_LIST), content.ordered),
        ...cut(content.lines.length - LONGEST_LIST),
      ];
    case "code": {
      const kept = clip(content.code, longestCode);
      return [fence(kept, content.language), ...cut(content.code.split("\n").length - kept.split("\n").length)];
    }
  }
}
