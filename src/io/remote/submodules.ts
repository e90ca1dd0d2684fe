import type { UncheckedCause } from "../../model/unchecked.ts";
import { joinPath } from "../../util/paths.ts";
import type { LoadError } from "../errors.ts";
import { attempt, NotChecked } from "../errors.ts";
import { Snapshot } from "../git/snapshot.ts";
import { withoutPassword } from "../git/url.ts";

/** Each submodule's files, or why they cannot be had, by its path. */
export type Submodules = Map<string, Snapshot | UncheckedCause>;

/** Gives the files of a repository at a commit. Throws `LoadError`. */
type Open = (url: string, commit: string) => Promise<Snapshot>;

/** The URL of each submodule in a `.gitmodules` file, by its path. */
function declaredIn(gitmodules: string): Map<string, string> {
  const valueIn = (section: string, key: string): string =>
    new RegExp(`^\\s*${key}\\s*=\\s*"?(.*?)"?\\s*$`, "m").exec(section)?.[1] ?? "";
  return new Map(
    gitmodules
      .split(/^\s*\[submodule\b/m)
      .map((section) => [joinPath(valueIn(section, "path")), valueIn(section, "url")]),
  );
}

/** A relative URL is relative to the repository's own, taken as a folder. */
function absoluteUrl(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, server = "", path = ""] = /^([\w+]+:\/\/[^/]*\/|[^/]*:)(.*)$/.exec(parent) ?? [];
  return server + joinPath(path, url);
}

function whyUnfetched(error: LoadError, url: string): UncheckedCause {
  if (error instanceof NotChecked) return error.cause;
  return { kind: "fetch-failed", repository: withoutPassword(url), output: error.message, mayUseCredential: true };
}

/** repo-server checks out every submodule. One that we cannot fetch matters only to a source that reads it. */
export async function fetchSubmodules(files: Snapshot, ownUrl: string, open: Open): Promise<Submodules> {
  const declared = [...declaredIn(await files.text(".gitmodules"))];
  const fetched = declared.flatMap(([path, url]) => {
    const entry = files.entry(path);
    return entry?.type === "submodule" ? { path, url, result: attempt(open(absoluteUrl(url, ownUrl), entry.id)) } : [];
  });
  const submodules: Submodules = new Map();
  for (const { path, url, result } of fetched) {
    const inner = await result;
    submodules.set(path, inner instanceof Error ? whyUnfetched(inner, url) : inner);
  }
  return submodules;
}

/** A submodule that only one side could fetch would look added or deleted, so then neither side gets it. */
export function fetchedOnBothSides(own: Submodules, other: Submodules): Submodules {
  return new Map(
    [...own].map(([path, inner]) => {
      const there = other.get(path);
      return [path, there && !(there instanceof Snapshot) ? there : inner];
    }),
  );
}
