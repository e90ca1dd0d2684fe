// go-yaml accepts two things that js-yaml refuses. Spaces mend both, and change no value and no line number.

const INDENT = " ".repeat(32);
const SINGLE_QUOTED_REST = /''|(')/g;
const DOUBLE_QUOTED_REST = /\\.|(")/gs;
/** A quote starts a string only where a value starts, and `#` a comment only after a space. */
const FLOW_TOKEN = /[[\]{}]|(?<=(?:[[{,]|["']:|:\s)\s{0,200})["']|(?<=\s)#.*/g;

/** Where a string that is open at `from` ends. */
function endOfString(text: string, from: number, quote: string): number {
  const pattern = new RegExp(quote === "'" ? SINGLE_QUOTED_REST : DOUBLE_QUOTED_REST);
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) if (match[1]) return pattern.lastIndex;
  return from;
}

/** Where the innermost bracket that is open at `from` closes. */
function endOfBrackets(text: string, from: number): number {
  const pattern = new RegExp(FLOW_TOKEN);
  pattern.lastIndex = from;
  let depth = 1;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [token] = match;
    if (token === "'" || token === '"') pattern.lastIndex = endOfString(text, pattern.lastIndex, token);
    else if (token === "[" || token === "{") depth++;
    else if (!token.startsWith("#") && --depth === 0) return pattern.lastIndex;
  }
  return from;
}

/**
 * Indents the line at `position`, and the rest of the string or the brackets that it stands in. `whyUnfinished` gives
 * the parser's complaint about a text that stops short, which tells what is open there.
 */
export function withIndentation(text: string, position: number, whyUnfinished: (start: string) => string): string {
  const start = text.lastIndexOf("\n", position - 1) + 1;
  const open = /single quoted|double quoted|flow collection/.exec(
    whyUnfinished(text.slice(0, start) + INDENT.repeat(8)),
  );
  let end = start;
  if (open?.[0] === "flow collection") end = endOfBrackets(text, start);
  else if (open) end = endOfString(text, start, open[0] === "single quoted" ? "'" : '"');
  return text.slice(0, start) + INDENT + text.slice(start, end).replaceAll("\n", `\n${INDENT}`) + text.slice(end);
}

/** Puts a space before a comment that touches a value. Undefined if there is none at `position`. */
export function withSpacedComment(text: string, position: number): string | undefined {
  const touches = text[position] === "#" && /["'\]}|>+-]/.test(text[position - 1] ?? "");
  return touches ? `${text.slice(0, position)} ${text.slice(position)}` : undefined;
}
