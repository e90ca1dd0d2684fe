import { structuredPatch } from "diff";
import { git, tryGit } from "../io/git/git.ts";

/** What a later commit has made of a change. */
export type Survival = "holds" | "reverted" | "superseded";

/** Some lines of the merge's own text, and what stands in their place in another. */
interface Difference {
  start: number;
  end: number;
  instead: string[];
}

function differences(merged: string, other: string): Difference[] {
  return structuredPatch("", "", merged, other, "", "", { context: 0 }).hunks.map(({ oldStart, oldLines, lines }) => ({
    start: oldStart,
    end: oldStart + oldLines,
    instead: lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1).trim()),
  }));
}

/**
 * For each of a merge's edits to one file, whether `later` still has it. A later edit of a nearby line does not count.
 */
export function survivalIn(before: string, merged: string, later: string): Survival[] {
  const since = differences(merged, later);
  return differences(merged, before).map((edit) => {
    const restores = ({ instead }: Difference): boolean => edit.instead.every((line) => instead.includes(line));
    const touching = since.filter((one) =>
      edit.start === edit.end
        ? one.start <= edit.start && edit.start <= one.end && restores(one)
        : one.start < edit.end && edit.start < one.end,
    );
    if (!touching.length) return "holds";
    const isUndone = touching.some((one) => restores(one) && (edit.instead.length > 0 || one.instead.length === 0));
    return isUndone ? "reverted" : "superseded";
  });
}

const MOST_PATHS = 200;

/** Whether `later` still has what the commits from `before` to `merge` did to these paths. */
export async function survivalAt(
  repo: string,
  commits: { before: string; merge: string; later: string },
  paths: string[],
): Promise<Survival> {
  const { before, merge, later } = commits;
  const edited = new Set(
    (await git(repo, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", merge, later])).split("\0"),
  );
  const touched = paths.filter((path) => edited.has(path));
  const fates: Survival[] = touched.length < paths.length ? ["holds"] : [];
  for (const path of touched.slice(0, MOST_PATHS)) {
    const textAt = async (commit: string): Promise<string> =>
      (await tryGit(repo, ["cat-file", "blob", `${commit}:${path}`])).stdout.toString();
    fates.push(...survivalIn(await textAt(before), await textAt(merge), await textAt(later)));
  }
  if (fates.every((fate) => fate === "holds")) return "holds";
  return fates.every((fate) => fate === "reverted") ? "reverted" : "superseded";
}
