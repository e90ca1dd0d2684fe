import type { Problem } from "../../model/inputs/problem.ts";
import { lineOfRepeatedKey, tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import type { Repos } from "../open/repos.ts";
import type { Candidate } from "../select/candidate.ts";
import { changedYamlFiles } from "./changed-files.ts";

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

/** The keys that a change repeats in a file of manifests or values. Only the last of them is deployed. */
export async function repeatedKeys(affected: Candidate[], repos: Repos): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { path, readers, textOn } of changedYamlFiles(affected, repos)) {
    // Kustomize refuses such a file, and its error says so.
    const reader = readers.find(({ head }) => head?.renders.head?.status === "rendered");
    const repeats = reader ? await repeatsIn(await textOn("head")) : [];
    const old = repeats.length ? await repeatsIn(await textOn("base")) : [];
    const application = reader && { name: reader.name, instance: reader.instance };
    for (const { key, line, lostLine } of repeats.filter((one) => !old.some(({ key }) => key === one.key)))
      problems.push({ kind: "repeated-key", key, lostLine, application, location: { path, line } });
  }
  return problems;
}
