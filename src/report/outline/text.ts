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

/** As `clip`, for prose: a code span that is cut stays one. */
export function clipProse(prose: string, most: number): string {
  const kept = clip(prose, most);
  return kept !== prose && kept.split("`").length % 2 === 0 ? `${kept}\`` : kept;
}

/** How many of the texts fit in about `most` characters. The first always does. */
export function countFitting(texts: readonly string[], most: number): number {
  let length = 0;
  const over = texts.findIndex((text) => {
    length += text.length + 2;
    return length > most;
  });
  return over < 0 ? texts.length : Math.max(over, 1);
}

/** As many of the texts as fit, and a count of the rest. */
export function inOneLine(texts: readonly string[], most: number, separator = "; "): string {
  const shown = texts.slice(0, countFitting(texts, most)).map((text) => clipProse(text, most * 2));
  const rest = texts.length - shown.length;
  return [...shown, ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 7) : commit;
}
