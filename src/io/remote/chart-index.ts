import { at, listAt, stringAt } from "../../model/json.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";

export interface IndexEntry {
  version: string;
  url: string;
}

/** Public indexes run to tens of megabytes. Helm writes each chart's name at one depth, so one chart can be parsed alone. */
function sectionOf(index: string, name: string): string | undefined {
  const start = index.indexOf(`\n  ${name}:\n  - `);
  if (start < 0) return undefined;
  const nextKey = /\n(?: {2})?[^\s-]/g;
  nextKey.lastIndex = start + 1;
  return `entries:${index.slice(start, nextKey.exec(index)?.index)}`;
}

/** The versions of one chart in a repository's `index.yaml`. Undefined when the text is no index. */
export function entriesIn(index: string, name: string): IndexEntry[] | undefined {
  const section = sectionOf(index, name);
  // A section does not parse alone if it refers to an anchor in another.
  const parsed = (section && tryParseYamlDocuments(section)[0]) || tryParseYamlDocuments(index)[0];
  const entries = at(parsed, "entries");
  if (!entries) return undefined;
  return listAt(entries, name).map((entry) => ({
    version: stringAt(entry, "version") ?? "",
    url: stringAt(entry, "urls", 0) ?? "",
  }));
}
