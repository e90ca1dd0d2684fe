import type { Path } from "../../model/json.ts";
import { unique } from "../../util/group.ts";

/** A path in a chart's template with one value in it, such as `values-{{ .Values.stage }}.yaml`. */
export interface TemplatePath {
  key: Path;
  /** The text on each side of the value, with `*` for any other action. */
  before: string;
  after: string;
  /** The folders that the same file names as a source's `path`. It may be relative to one of them. */
  folders: string[];
}

/** How a chart's templates use its values. */
export interface ValueUses {
  paths: TemplatePath[];
  /** The values that become a source's `repoURL`, and its `targetRevision`. */
  urls: Path[];
  revisions: Path[];
  /** The values that go through `required`. */
  required: Path[];
}

const ACTION = /\{\{-?(.*?)-?\}\}/g;
const VALUE = /\.Values\.(\w+(?:\.\w+)*)/;
const PRINTF = /printf\s+"([^"%]*)%[sv]([^"%]*)"/;
const MARKED = /^([^<>]*)<([\w.]+)>([^<>]*)$/;

export function wordsOf(text: string): string[] {
  return text.split(/[\s"'[\]{},]+/);
}

/** Writes each value that an action prints as `<key>`, and any other action as `*`. */
function marked(text: string): string {
  return text.replace(ACTION, (_, action: string) => {
    const key = /^\s*(if|else|with|range|\$\w+ :?=)\s|\bdefault\b/.test(action) ? undefined : VALUE.exec(action)?.[1];
    const [, before = "", after = ""] = PRINTF.exec(action) ?? [];
    return key ? `${before}<${key}>${after}` : "*";
  });
}

function pathsIn(text: string): TemplatePath[] {
  const folders = [...text.matchAll(/\bpath: *["']?([\w./*-]+)/g)].map(([, folder = ""]) => folder);
  return unique(wordsOf(text)).flatMap((word) => {
    const [, before = "", key, after = ""] = MARKED.exec(word) ?? [];
    const isPath = /\.ya?ml$/.test(after) || (`${before}${after}`.includes("/") && !before.includes(":"));
    return key && isPath ? { key: key.split("."), before, after, folders } : [];
  });
}

function keysIn(texts: string[], pattern: RegExp): Path[] {
  const keys = texts.flatMap((text) => [...text.matchAll(pattern)].map(([, key = ""]) => key));
  return unique(keys).map((key) => key.split("."));
}

/** Reads templates as text, since a chart that lacks a value may not render. */
export function valueUsesIn(templates: string[]): ValueUses {
  const texts = templates.map(marked);
  return {
    paths: texts.flatMap(pathsIn),
    urls: keysIn(texts, /\brepoURL: *["']?<([\w.]+)>/g),
    revisions: keysIn(texts, /\b(?:targetRevision|revision): *["']?<([\w.]+)>/g),
    required: [
      ...keysIn(templates, /\brequired +"[^"\n]*" +\$?\.Values\.([\w.]+)/g),
      ...keysIn(templates, /\.Values\.([\w.]+) *\| *required\b/g),
    ],
  };
}
