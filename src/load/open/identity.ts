import type { Snapshot } from "../../io/git/snapshot.ts";
import { repositoryId, withoutPassword } from "../../io/git/url.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import { groupBy } from "../../util/group.ts";
import { joinPath, parentOf } from "../../util/paths.ts";
import type { Repos } from "./repos.ts";

const NEARBY = 200;
const MOST_RELATED = 5;
const MAY_NAME_REPOSITORIES = /\.md$|^\.git(hub|ea)\/|^\.gitlab-ci\.yml$|^\.gitmodules$|(^|\/)Makefile$/;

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

/** For a repository whose Applications all name another, as in a fork or a mirror. */
export async function aliasHint({ subject, repositories }: Repos): Promise<Assumption[]> {
  const url = await guessUrl(subject.trees.head.files);
  if (!url || repositories.isOwn(url)) return [];
  return [{ kind: "possible-alias", url: withoutPassword(url) }];
}

/** The repositories beside this one that its documents and workflows name, the most named first. */
export async function relatedRepositories({ subject, repositories }: Repos): Promise<string[]> {
  const { files } = subject.trees.head;
  const owner = parentOf(repositoryId(subject.url));
  if (!owner.includes("/")) return [];
  const paths = files.files().filter((path) => MAY_NAME_REPOSITORIES.test(path));
  const texts = await Promise.all(paths.map((path) => files.text(path).catch(() => "")));
  const literal = owner.replace(/[^\w/]/g, "\\$&").replace("/", "[/:]");
  const mentions = texts.join("\n").matchAll(new RegExp(`(?<![\\w.-])${literal}/([\\w.-]*\\w)`, "gi"));
  // This repository's own address gives the protocol and the port.
  const urls = [...mentions].map(([, name = ""]) =>
    subject.url.replace(/[^/]+\/?$/, `${name.replace(/\.git$/, "")}.git`),
  );
  return groupBy(urls, repositoryId)
    .sort((a, b) => b.length - a.length)
    .flatMap(([url]) => (repositories.isOwn(url) ? [] : url))
    .slice(0, MOST_RELATED);
}
