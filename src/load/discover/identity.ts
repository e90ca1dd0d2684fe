import type { Snapshot } from "../git/snapshot.ts";
import { repositoryId } from "../git/url.ts";
import { joinPath } from "../paths.ts";

const NEARBY = 200;

/** For a clone with no remote origin: the repository that Applications most often pair with a path that exists here. */
export async function guessUrl(files: Snapshot): Promise<string | undefined> {
  const votes = new Map<string, { url: string; count: number }>();
  const candidates = files.files().filter((path) => /\.ya?ml$/.test(path) && (files.entry(path)?.size ?? 0) < 2 ** 20);
  for (const text of await Promise.all(candidates.map((path) => files.text(path).catch(() => "")))) {
    for (const { 1: url = "", index } of text.matchAll(/repoU(?:RL|rl)"?: *["']?([\w.-]+[:@][^\s"',}]+)/g)) {
      const paths = [
        ...text.slice(Math.max(index - NEARBY, 0), index + NEARBY).matchAll(/path"?: *["']?([^\s"',}*{]+)/g),
      ];
      if (!paths.some(([, path = ""]) => files.stat(joinPath(path)))) continue;
      votes.set(repositoryId(url), { url, count: (votes.get(repositoryId(url))?.count ?? 0) + 1 });
    }
  }
  return [...votes.values()].sort((a, b) => b.count - a.count)[0]?.url;
}
