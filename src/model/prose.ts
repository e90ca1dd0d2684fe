/**
 * Messages are plain text in which backticks mark code. A report escapes all of it, so this only
 * keeps a name from the repository from ending its own span.
 */
export function code(text: string | number): string {
  return `\`${String(text).replaceAll("`", "'").replace(/\s+/g, " ")}\``;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function list(items: readonly string[], most = 3): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
}

/** The fix of a finding that only informs. Reports leave it out. */
export const NO_FIX = "Nothing needs doing.";

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
