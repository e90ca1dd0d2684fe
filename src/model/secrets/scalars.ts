/** A value in a text, with the keys above it. */
export interface Scalar {
  keys: string[];
  value: string;
  /** Where `value` starts in the text. */
  start: number;
}

const LINE = /^([\s-]*?)(?:["']?([\w./-]+)["']?\s*(?::(?=\s|$|["'])|=)\s*)?((?![\s]|- ).*?)?,?\s*$/;
const FLOW_TOKEN = /["']?([\w./-]+)["']?\s*:(?=[\s"'{[])|("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,{}[\]][^,{}[\]]*)|[{}[\],]/g;
const LONGEST_LINE = 10_000;

function unquoted(keys: string[], text: string, start: number): Scalar {
  const quoted = /^(["'])(.*)\1(\s+#.*)?$/.exec(text)?.[2];
  if (quoted !== undefined) return { keys, value: quoted, start: start + 1 };
  return { keys, value: text.replace(/\s+#.*/, "").trimEnd(), start };
}

/** The values of `{a: b, c: [d]}`. */
function* flowScalars(outer: string[], text: string, offset: number): Generator<Scalar> {
  const open: string[][] = [];
  let keys = outer;
  for (const { 0: token, 1: key, 2: value, index } of text.matchAll(FLOW_TOKEN)) {
    if (key) keys = [...(open.at(-1) ?? outer), key];
    else if (value) yield unquoted(keys, value, offset + index);
    else if (token === "{" || token === "[") open.push(keys);
    else if (token !== ",") keys = open.pop() ?? outer;
  }
}

function* lineScalars(text: string): Generator<Scalar> {
  const above: { indent: number; key: string }[] = [];
  for (const { 0: line, index } of text.matchAll(/^.*\S.*$/gm)) {
    const [, margin = "", key, value = ""] = LINE.exec(line.slice(0, LONGEST_LINE)) ?? [];
    if (!key && value.startsWith("#")) continue;
    while ((above.at(-1)?.indent ?? -1) >= margin.length) above.pop();
    if (key) above.push({ indent: margin.length, key });
    if (!value || /^[|>][+-]?\d?$/.test(value)) continue;
    const keys = above.map((each) => each.key);
    const start = index + line.lastIndexOf(value);
    const isFlow = /^(\{(?!\{)|\[).*[}\]]$/.test(value);
    if (isFlow) yield* flowScalars(keys, value, start);
    else yield unquoted(keys, value, start);
  }
}

/**
 * The values of a YAML, JSON or `.env` text, read by its indentation alone. No parser would do: the file that an error
 * is about is often a template, or does not parse. The `value` of a `{name, value}` pair is filed under that name.
 */
export function scalarsIn(text: string): Scalar[] {
  const scalars = [...lineScalars(text)];
  return scalars.map((scalar, index) => {
    const parent = scalar.keys.slice(0, -1);
    const previous = scalars[index - 1];
    const isPair = scalar.keys.at(-1) === "value" && previous?.keys.join() === [...parent, "name"].join();
    return isPair ? { ...scalar, keys: [...parent, ...previous.value.split(".")] } : scalar;
  });
}
