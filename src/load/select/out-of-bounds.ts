import type { Repos } from "../open/repos.ts";
import type { Candidate } from "./candidate.ts";

/**
 * The link with which this change makes repo-server refuse the whole repository for an Application. If the target
 * branch has such a link already, repo-server must have been told to allow them.
 */
export function newOutOfBoundsLink({ found, destinations }: Candidate, { subject }: Repos): string | undefined {
  const { head } = found;
  if (
    !head?.reads.paths.length ||
    head.assumedFor !== undefined ||
    destinations.head?.target.argocd.allowsOutOfBoundsLinks
  )
    return undefined;
  const [link] = subject.trees.head.files.outOfBoundsLinks();
  return link && !subject.trees.base.files.outOfBoundsLinks().length ? link : undefined;
}
