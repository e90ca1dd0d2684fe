// Edits a YAML file or a template in place, so that its comments, order and formatting stay. It needs positions, which
// the `yaml` library gives and the one that reads Kubernetes' dialect does not.
import { isMap, isScalar, isSeq, type Pair, parseAllDocuments, type Scalar, visit, type YAMLMap } from "yaml";
import type { Path } from "../../model/json.ts";

const ACTION = /\{\{.*?\}\}/gs;
const HOLE = "§";

/** Go's template actions become text of the same length that is YAML: a comment where they fill a line, else a word. */
function withoutActions(text: string): string {
  const masked = text.replace(ACTION, (action) => action.replace(/[^\r\n]/g, HOLE));
  return masked.replace(/^([ \t]*)§([§ \t]*\r?)$/gm, "$1#$2").replace(/^\uFEFF/, "\n");
}

const endOf = (node: unknown): number | undefined =>
  isScalar(node) || isMap(node) || isSeq(node) ? node.range?.[1] : undefined;
const startOf = (node: unknown): number => (isScalar(node) || isMap(node) || isSeq(node) ? (node.range?.[0] ?? 0) : 0);

export function pairIn(map: unknown, key: string | number): Pair | undefined {
  return isMap(map)
    ? map.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === String(key))
    : undefined;
}

export function nodeAt(node: unknown, path: Path): unknown {
  return path.reduce(
    (inner: unknown, step) => (isSeq(inner) ? inner.items[Number(step)] : pairIn(inner, step)?.value),
    node,
  );
}

export function textAt(node: unknown, path: Path): string | undefined {
  const found = nodeAt(node, path);
  return isScalar(found) ? String(found.source ?? found.value) : undefined;
}

/** Plain where YAML 1.1 reads it as that text, else quoted. */
export function asScalar(value: string): string {
  return /^[A-Za-z][\w./=-]*$/.test(value) && !/^(y|n|yes|no|on|off|true|false|null)$/i.test(value)
    ? value
    : JSON.stringify(value);
}

export class SourceFile {
  readonly text: string;
  readonly documents: YAMLMap[];
  readonly #newline: string;

  constructor(text: string) {
    this.text = text;
    this.#newline = text.includes("\r\n") ? "\r\n" : "\n";
    this.documents = parseAllDocuments(withoutActions(text), { uniqueKeys: false }).flatMap(({ contents }) =>
      isMap(contents) ? contents : [],
    );
  }

  lineOf(node: unknown): number {
    return this.text.slice(0, startOf(node)).split("\n").length;
  }

  /** The documents that may declare it: a template or Kustomize may put its name together. The best match comes first. */
  declaring(kinds: string[], name: string): YAMLMap[] {
    const literal = (document: YAMLMap): string[] =>
      (textAt(document, ["metadata", "name"]) ?? textAt(document, ["metadata", "generateName"]) ?? "").split(HOLE);
    return this.documents
      .filter((one) => kinds.includes(textAt(one, ["kind"]) ?? "") && literal(one).every((part) => name.includes(part)))
      .sort((a, b) => literal(b).join("").length - literal(a).join("").length);
  }

  /** Every key with its value, at any depth. */
  pairs(): Pair[] {
    const found: Pair[] = [];
    for (const document of this.documents) visit(document, { Pair: (_, pair) => void found.push(pair) });
    return found;
  }

  source(node: unknown): string {
    return this.text.slice(startOf(node), endOf(node));
  }

  replace(node: unknown, text: string): string {
    return this.#splice(startOf(node), endOf(node) ?? startOf(node), text);
  }

  /** Sets a value, and makes the maps above it. `value` is YAML. Undefined where a template stands in the way. */
  set(map: YAMLMap, [key = "", ...rest]: string[], value: string): string | undefined {
    const pair = pairIn(map, key);
    if (!pair) return this.#add(map, [key, ...rest], value);
    const isEmpty = !pair.value || (isScalar(pair.value) && pair.value.source === "");
    if (isMap(pair.value) && rest.length) return this.set(pair.value, rest, value);
    if (isEmpty && rest.length && !map.flow)
      return this.#below(pair.key, this.#nested(rest, value, this.#columnOf(pair.key) + 2));
    return rest.length || isEmpty ? undefined : this.replace(pair.value, value);
  }

  /** Adds to the end of a list, and makes the list if need be. */
  append(map: YAMLMap, path: string[], item: string): string | undefined {
    const items = nodeAt(map, path);
    if (!isSeq(items)) return this.set(map, path, `[${item}]`);
    const last = items.items.at(-1);
    if (!items.flow) return this.#below(last, `${" ".repeat(this.#columnOf(items))}- ${item}`, endOf(last));
    const at = endOf(last) ?? startOf(items) + 1;
    return this.#splice(at, at, last ? `, ${item}` : item);
  }

  /** Only for a key on a line of its own. */
  remove(pair: Pair): string | undefined {
    const start = this.text.lastIndexOf("\n", startOf(pair.key)) + 1;
    const end = this.text.indexOf("\n", endOf(pair.value)) + 1 || this.text.length;
    return this.text.slice(start, startOf(pair.key)).trim() ? undefined : this.#splice(start, end, "");
  }

  /** Puts a document before another. */
  before(document: YAMLMap, lines: string[]): string {
    const at = startOf(document);
    return this.#splice(at, at, [...lines, "---", ""].join(this.#newline));
  }

  #add(map: YAMLMap, keys: string[], value: string): string | undefined {
    const last = map.items.at(-1);
    if (map.flow) {
      const text = keys.reduceRight(
        (inner, key, index) => `${asScalar(key)}: ${index === keys.length - 1 ? inner : `{${inner}}`}`,
        value,
      );
      const at = endOf(last?.value) ?? startOf(map) + 1;
      return this.#splice(at, at, last ? `, ${text}` : text);
    }
    // Insert after a key with a one-line value: the next line is then certain to be inside this map.
    const anchor = map.items.find(
      ({ key, value }) =>
        isScalar(value) &&
        value.source &&
        this.lineOf(key) === this.lineOf(value) &&
        !this.source(value).includes("\n"),
    );
    const first = map.items[0]?.key;
    const lines = this.#nested(keys, value, this.#columnOf(first));
    if (anchor) return this.#below(anchor.value, lines);
    return this.#splice(
      startOf(first),
      startOf(first),
      `${lines.trimStart()}${this.#newline}${" ".repeat(this.#columnOf(first))}`,
    );
  }

  #nested(keys: string[], value: string, column: number): string {
    return `${keys.map((key, depth) => `${" ".repeat(column + 2 * depth)}${asScalar(key)}:`).join(this.#newline)} ${value}`;
  }

  #below(node: unknown, lines: string, from = startOf(node)): string {
    const at = from + this.text.slice(from).search(/\r?\n|$/);
    return this.#splice(at, at, `${this.#newline}${lines}`);
  }

  #columnOf(node: unknown): number {
    const before = this.text.slice(0, startOf(node)).replace(/^\uFEFF/, "");
    return before.length - before.lastIndexOf("\n") - 1;
  }

  #splice(start: number, end: number, text: string): string {
    return this.text.slice(0, start) + text + this.text.slice(end);
  }
}

export function isTemplated(node: unknown): node is Scalar {
  return isScalar(node) && String(node.value).includes(HOLE);
}
