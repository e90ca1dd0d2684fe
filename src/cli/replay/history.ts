import { git } from "../../io/git/git.ts";

/** One commit on the branch's first-parent line: a merge, a squash, or one commit of a rebase. */
export interface PastChange {
  commit: string;
  parent: string;
  subject: string;
}

/** The last changes up to a commit, newest first. */
export async function lastChanges(repo: string, tip: string, count: number): Promise<PastChange[]> {
  const log = await git(repo, ["log", "--first-parent", `--max-count=${count}`, "--format=%H %P%x00%s", tip, "--"]);
  return log.split("\n").flatMap((line) => {
    const [ids = "", subject = ""] = line.split("\0");
    const [commit, parent] = ids.split(" ");
    // The first commit, and the last one of a shallow clone, have nothing to be compared with.
    return commit && parent ? [{ commit, parent, subject }] : [];
  });
}
