import type { ApplicationInput, Side } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { lineOfRepeatedKey, tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import type { ChangedFile } from "./changed-files.ts";

interface Repeat {
  key: string;
  line: number;
  lostLine: number;
}

/** The keys that a map has twice, with different values. */
async function repeatsIn(text: string): Promise<Repeat[]> {
  if (!lineOfRepeatedKey(text) || !tryParseYamlDocuments(text).length) return [];
  const { isScalar, LineCounter, parseAllDocuments, visit } = await import("yaml");
  const lineCounter = new LineCounter();
  const repeats: Repeat[] = [];
  for (const document of parseAllDocuments(text, { uniqueKeys: false, lineCounter })) {
    visit(document, {
      Map(_, { items }) {
        const seen = new Map<string, { line: number; value: string }>();
        for (const pair of items) {
          if (!isScalar(pair.key) || pair.key.source === "<<") continue;
          const key = String(pair.key.value);
          const now = { line: lineCounter.linePos(pair.key.range?.[0] ?? 0).line, value: String(pair.value) };
          const earlier = seen.get(key);
          if (earlier && earlier.value !== now.value) repeats.push({ key, line: now.line, lostLine: earlier.line });
          seen.set(key, now);
        }
      },
    });
  }
  return repeats;
}

/** A template is no YAML, so its output is read instead. */
function outputOf(reader: ApplicationInput, side: Side, path: string): string {
  const render = reader[side]?.renders[side];
  const documents = render?.status === "rendered" ? render.documents : [];
  return documents.flatMap(({ origin, text }) => (origin?.path === path ? text : [])).join("\n---\n");
}

/** The keys that a change repeats in manifests, values or a template. Only the last of them is deployed. */
export async function repeatedKeys(files: ChangedFile[]): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, readers, textOn } of files) {
    const reader = readers.find(({ head }) => head?.renders.head?.status === "rendered");
    if (!reader) continue;
    const isTemplate = /(^|\/)templates\//.test(path) && (await textOn("head")).includes("{{");
    const repeatsOn = async (side: Side): Promise<Repeat[]> =>
      repeatsIn(isTemplate ? outputOf(reader, side, path) : await textOn(side));
    const repeats = await repeatsOn("head");
    const old = repeats.length ? await repeatsOn("base") : [];
    const application = { name: reader.name, instance: reader.instance };
    for (const { key, line, lostLine } of repeats.filter((one) => !old.some(({ key }) => key === one.key))) {
      const place = isTemplate ? { location: { path } } : { lostLine, location: { path, line } };
      problems.push({ kind: "repeated-key", key, application, ...place });
    }
  }
  return problems;
}
