import { getOrCreate, unique } from "../../util/group.ts";

export const HIDDEN = "(hidden)";

/** A shorter text is too likely to be a harmless word as well. */
export const SHORTEST_SECRET = 4;

const URL_PASSWORD = /(\b[a-z][\w+.-]{1,20}:\/\/[^\s:/@]{0,200}:)(?!\$|\{\{|\(hidden)[^\s/@]{1,200}(?=@)/gi;

const hex = (character: string, digits: number): string => character.charCodeAt(0).toString(16).padStart(digits, "0");
const asJson = (value: string): string => JSON.stringify(value).slice(1, -1);
/** Go's JSON escapes what HTML would read too. */
const asGoJson = (value: string): string => asJson(value).replace(/[<>&\u2028\u2029]/g, (one) => `\\u${hex(one, 4)}`);
/** Go's `%q` has its own escapes for control characters. */
const asGoQuoted = (value: string): string =>
  asJson(value).replace(/\\\\|\\u00(..)/g, (all, byte) =>
    byte ? ({ "07": "\\a", "0b": "\\v" }[byte as string] ?? `\\x${byte}`) : all,
  );

/** The value as it is, and as YAML, JSON, Go, a URL or a Secret's `data` spells it. Messages often escape it twice. */
function spellingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const escapes = (text: string): string[] => [asJson(text), asGoJson(text), asGoQuoted(text)];
  const escaped = [...escapes(value), ...escapes(value).flatMap(escapes), value.replaceAll("'", "''")];
  return [value, ...escaped, encodeURIComponent(bytes.toString()), bytes.toString("base64")];
}

/** A plain word is hidden only where it stands alone, and not inside a longer name or a path such as `.Values.word`. */
function standsAt(text: string, start: number, value: string): boolean {
  if (!text.startsWith(value, start)) return false;
  if (!/^([a-z]+|\d+)$/i.test(value)) return true;
  // What stands before it may be an escape, such as `\n`.
  const isStart =
    !/[\w.-]/.test(text[start - 1] ?? "") || /\\([nrt]|u\w{4})$/.test(text.slice(Math.max(0, start - 6), start));
  return isStart && !/^([\w-]|\.\w)/.test(text.slice(start + value.length).slice(0, 2));
}

/** Returns a function that takes these values, and any URL's password, out of a text in one pass. */
export function hiderOf(values: Iterable<string>): (text: string) => string {
  const spellings = unique([...values].filter(({ length }) => length >= SHORTEST_SECRET).flatMap(spellingsOf));
  const lengthsByStart = new Map<string, Set<number>>();
  for (const spelling of spellings.sort((a, b) => b.length - a.length)) {
    getOrCreate(lengthsByStart, spelling.slice(0, SHORTEST_SECRET), () => new Set()).add(spelling.length);
  }
  const known = new Set(spellings);
  const secretAt = (text: string, start: number): string | undefined =>
    [...(lengthsByStart.get(text.slice(start, start + SHORTEST_SECRET)) ?? [])]
      .map((length) => text.slice(start, start + length))
      .find((candidate) => known.has(candidate) && standsAt(text, start, candidate));

  return (text) => {
    let hidden = "";
    let copied = 0;
    for (let start = 0; known.size > 0 && start < text.length; start = Math.max(start + 1, copied)) {
      const secret = secretAt(text, start);
      if (!secret) continue;
      hidden += text.slice(copied, start) + HIDDEN;
      copied = start + secret.length;
    }
    return (hidden + text.slice(copied)).replace(URL_PASSWORD, `$1${HIDDEN}`);
  };
}
