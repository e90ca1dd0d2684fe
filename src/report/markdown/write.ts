import type { List, Paragraph, PhrasingContent, RootContent } from "mdast";
import { gfmTableToMarkdown } from "mdast-util-gfm-table";
import { toMarkdown } from "mdast-util-to-markdown";
import { clip, printable, type Span, spans } from "../outline/text.ts";

export function write(...children: RootContent[]): string {
  const extensions = [gfmTableToMarkdown({ tablePipeAlign: false })];
  return toMarkdown({ type: "root", children }, { bullet: "-", extensions }).trimEnd();
}

/**
 * The forges find mentions, references, links, emoji, maths and quick actions in text after Markdown's escapes are
 * gone. They leave code alone, so a word that could be one of those is written as code.
 */
const active = /[@~$`]|[#!%&][\w"]|^\/|:\/\/|www\.|:[\w+-]+:|gh-\d|\[\[|\{[+-]|\[[+-]/i;

function defuse(span: Span): Span[] {
  if (span.code) return [span];
  return span.text
    .split(/( )/)
    .filter(Boolean)
    .map((text) => ({ text, code: active.test(text) }));
}

/** Even in code, where it would do nothing, repository text never spells the marker of our comments. */
function withoutMarker(text: string): string {
  return text.replace(/<!--(?=\s*syncplan)/gi, "<!-\u2060-");
}

const LONGEST_PROSE = 2000;

/** Untrusted prose as inert text and code. */
export function phrase(prose: string): PhrasingContent[] {
  const nodes: { type: "text" | "inlineCode"; value: string }[] = [];
  for (const span of spans(withoutMarker(clip(prose, LONGEST_PROSE))).flatMap(defuse)) {
    const type = span.code ? "inlineCode" : "text";
    const value = span.text.replaceAll("`", "'");
    const last = nodes.at(-1);
    // Two code spans side by side would read as one with a longer delimiter.
    if (last?.type === type) last.value += value;
    else nodes.push({ type, value });
  }
  return nodes;
}

export function text(value: string): PhrasingContent {
  return { type: "text", value };
}

export function strong(prose: string): PhrasingContent {
  return { type: "strong", children: phrase(prose) };
}

export function paragraph(...children: PhrasingContent[]): Paragraph {
  return { type: "paragraph", children };
}

export function bullets(lines: readonly string[], ordered = false): List {
  return {
    type: "list",
    ordered,
    spread: false,
    children: lines.map((line) => ({ type: "listItem", spread: false, children: [paragraph(...phrase(line))] })),
  };
}

export function fence(code: string, lang: string): RootContent {
  // Older GitLabs find fences and quick actions by pattern, at the start of a line, not by parsing.
  const value = withoutMarker(printable(code))
    .trimEnd()
    .replace(/^(?=\/|```|>>>)/gm, " ");
  return { type: "code", lang, value };
}

export function tableRow(cells: PhrasingContent[][]): string {
  const children = cells.map((content) => ({ type: "tableCell" as const, children: content }));
  const [row = ""] = write({ type: "table", children: [{ type: "tableRow", children }] }).split("\n");
  return row;
}
