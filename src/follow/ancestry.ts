import { GitError, tryGit } from "../io/git/git.ts";
import { Memo } from "../util/memo.ts";

/**
 * Tells whether a revision is `merge` or descends from it. `repositoryWith` gives a repository that holds both, and is
 * called once for each revision that `known` lacks. It may fail: the answer is then no, for now.
 */
export function ancestryTest(
  merge: string,
  known: Record<string, boolean>,
  repositoryWith: (revision: string) => Promise<string>,
): (revision: string) => Promise<boolean> {
  const answers = new Memo<Promise<boolean>>();
  async function ask(revision: string): Promise<boolean> {
    const repo = await repositoryWith(revision);
    const { code, stderr } = await tryGit(repo, ["merge-base", "--is-ancestor", merge, revision]);
    if (code !== 0 && code !== 1) throw new GitError(stderr);
    known[revision] = code === 0;
    return code === 0;
  }
  return async (revision) => {
    // Until a render succeeds, Argo CD gives the branch's name, or nothing.
    if (revision === merge || !/^[0-9a-f]{40,64}$/.test(revision)) return revision === merge;
    const answer = known[revision] ?? answers.get(revision, () => ask(revision));
    return Promise.resolve(answer).catch((error) => (error instanceof GitError ? false : Promise.reject(error)));
  };
}
