import { NotChecked } from "../errors.ts";
import { commitOf, GitError, git } from "../git/git.ts";
import { fetchMirror, mirrorPath, remoteOptions } from "../git/mirror.ts";
import { repositoryId } from "../git/url.ts";
import type { RemoteAccess } from "./access.ts";
import { mayUseCredential } from "./access.ts";
import { connect } from "./git-connection.ts";
import type { Revision } from "./revisions.ts";

export interface GitRemote {
  refs(): Promise<Map<string, string>>;
  /** The mirror that now holds the commit; undefined when the repository has no such commit. */
  fetch(revision: Revision): Promise<{ mirror: string; commit: string } | undefined>;
}

/** A Git repository that a source names, read under the operator's rules. Its methods throw `NotChecked`. */
export async function openRemote(given: string, access: RemoteAccess): Promise<GitRemote> {
  const request = await connect(given, access);
  const id = repositoryId(request.url);

  const guarded = async <T>(work: () => Promise<T>, tries = 2): Promise<T> => {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // GitLab redirects to the name with `.git`, and we follow no redirect.
      const lacksSuffix = /error: 30\d/.test(error.message) && !request.url.endsWith(".git");
      if (lacksSuffix) request.url = `${request.url.replace(/\/$/, "")}.git`;
      if (tries && (lacksSuffix || /error: (5\d\d|429)|reset|early EOF/.test(error.message)))
        return guarded(work, tries - 1);
      if (error.message.includes("Host key verification failed"))
        throw new NotChecked({ kind: "unknown-host-key", repository: id });
      const [output = ""] = error.message.split("\n");
      throw new NotChecked({
        kind: "fetch-failed",
        repository: id,
        output,
        mayUseCredential: mayUseCredential(access, id),
      });
    }
  };

  return {
    async refs() {
      const patterns = ["HEAD", "refs/heads/*", "refs/tags/*"];
      const list = (): Promise<string> =>
        git(access.scratch, ["ls-remote", "--", request.url, ...patterns], remoteOptions(request));
      const rows = [...(await guarded(list)).matchAll(/^(\w+)\t(.+?)(\^\{\})?$/gm)];
      return new Map(rows.map(([, commit = "", ref = ""]) => [ref, commit]));
    },
    async fetch({ commit, ref }) {
      const mirror = mirrorPath(request.root, request.url, request.scope);
      const fetch = (refspecs: string[], depth?: number): Promise<string> =>
        guarded(() => fetchMirror({ ...request, refspecs, depth }));
      let found = await commitOf(mirror, commit);
      if (found) await fetchMirror({ ...request, refspecs: [] });
      else if (ref) await fetch([`+${ref}:refs/fetched/${commit}`], 1);
      else {
        // Not every server hands out a commit by its id, and none by a short one.
        const everything = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];
        await fetch([`+${commit}:refs/fetched/${commit}`], 1).catch(() => fetch(everything, 2 ** 31 - 1));
      }
      found ??= (await commitOf(mirror, commit)) ?? (await commitOf(mirror, `refs/fetched/${commit}`));
      return found ? { mirror, commit: found } : undefined;
    },
  };
}
