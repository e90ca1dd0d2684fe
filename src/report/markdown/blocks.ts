import type { RootContent } from "mdast";
import { plural } from "../../model/prose.ts";
import type { Block, Item } from "../outline/section.ts";
import { clip } from "../outline/text.ts";
import { bullets, fence, paragraph, phrase, strong, text } from "./write.ts";

export const SEVERITY_ICONS = { error: "⛔ ", warning: "⚠️ ", note: "" };

export function entry({ severity, lead, text: prose, blocks = [] }: Item, longestCode: number): RootContent[] {
  const opening = [
    ...(severity ? [text(SEVERITY_ICONS[severity])] : []),
    ...(lead ? [strong(lead), ...(prose ? [text(" ")] : [])] : []),
  ];
  return [paragraph(...opening, ...phrase(prose)), ...blocks.flatMap((each) => block(each, longestCode))];
}

const LONGEST_LIST = 30;

export function block(content: Block, longestCode: number): RootContent[] {
  const cut = (count: number): RootContent[] =>
    count > 0
      ? [paragraph({ type: "emphasis", children: [text(`${plural(count, "more line")} not shown here.`)] })]
      : [];
  switch (content.type) {
    case "text":
    case "fix":
      return [paragraph(...phrase(content.text))];
    case "list":
      return [
        bullets(content.lines.slice(0, LONGEST_LIST), content.ordered),
        ...cut(content.lines.length - LONGEST_LIST),
      ];
    case "code": {
      const kept = wholeLines(content.code, longestCode);
      return [
        ...[content.label, content.note].flatMap((line) => (line ? paragraph(...phrase(line)) : [])),
        fence(kept.replace(/\n$/, ""), content.language === "patch" ? "diff" : content.language),
        ...cut(content.code.split("\n").length - kept.split("\n").length),
      ];
    }
  }
}

/** Cuts at the end of a line, since half a line would make a false diff or another command. */
function wholeLines(code: string, most: number): string {
  const end = code.length > most ? code.lastIndexOf("\n", most) : code.length;
  return end > 0 ? code.slice(0, end) : clip(code, most);
}
