import { UnusableInput } from "../../io/errors.ts";
import { git } from "../../io/git/git.ts";
import { resolveBranch } from "../shared/branch.ts";

/** One commit on the branch's first-parent line: a merge, a squash, or one commit of a rebase. */
export interface PastChange {
  commit: string;
  parent: string;
  subject: string;
}

/** The branch's last changes, newest first. Without `ref`, the default branch's. Throws `UnusableInput`. */
export async function lastChanges(
  repo: string,
  ref: string | undefined,
  count: number,
): Promise<{ branch?: string; changes: PastChange[] }> {
  const { commit: tip, branch } = await resolveBranch(repo, ref);
  const log = await git(repo, ["log", "--first-parent", `--max-count=${count}`, "--format=%H %P%x00%s", tip, "--"]);
  const changes = log.split("\n").flatMap((line) => {
    const [ids = "", subject = ""] = line.split("\0");
    const [commit, parent] = ids.split(" ");
    // The first commit, and the last one of a shallow clone, have nothing to be compared with.
    return commit && parent ? [{ commit, parent, subject }] : [];
  });
  if (changes.length > 0) return { branch, changes };
  throw new UnusableInput(`${branch ?? tip} has no history here. In a shallow clone, run git fetch --unshallow.`);
}
