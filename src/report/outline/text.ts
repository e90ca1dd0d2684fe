/** Control characters could move a terminal's cursor or start a line, and bidirectional ones reorder what is read. */
const unprintable = /(?![\n\t])[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(unprintable, "\uFFFD");
}

export interface Span {
  text: string;
  code: boolean;
}

/** One line of a Plan's prose, cut at its backticks. A backtick with no partner is text. */
export function spans(prose: string): Span[] {
  return printable(prose.replace(/\s+/g, " ").trim())
    .split(/`([^`]+)`/)
    .map((text, index) => ({ text, code: index % 2 === 1 }))
    .filter((span) => span.text !== "");
}

export function plain(prose: string): string {
  return spans(prose)
    .map((span) => span.text)
    .join("");
}

/** At most `most` UTF-16 units, and never half a character. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/\p{Cs}$/u, "")}…`;
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 7) : commit;
}
