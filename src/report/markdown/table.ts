import type { PhrasingContent } from "mdast";
import type { Cell, Row } from "../outline/table.ts";
import { clipProse } from "../outline/text.ts";
import { phrase, strong, tableRow } from "./write.ts";

export function tableHead(columns: string[]): string {
  return `| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}`;
}

export function writeRow({ cells }: Row, longestCell: number): string {
  const cell = ({ text, tone }: Cell): PhrasingContent[] =>
    tone === "bad" ? [strong(text)] : phrase(clipProse(text, longestCell));
  return tableRow(cells.map(cell));
}
