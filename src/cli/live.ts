import { hasLiveAccess, withoutLiveAccess } from "../follow/live-access.ts";
import type { SecretHider } from "../follow/messages.ts";
import { UnusableInput } from "../io/errors.ts";
import { commitOf, git } from "../io/git/git.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import type { LoadRequest } from "../load/open/request.ts";
import { withoutSecrets } from "../plan/messages.ts";
import { unique } from "../util/group.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { runtimeFor } from "./runtime.ts";
/** The settings of a command that cannot do without Argo CD. */
export function liveRuntimeFor(command: string, flags: RepositoryOptions & { stuckAfter?: number }): RuntimeSettings {
  const runtime = runtimeFor(flags);
  if (!hasLiveAccess(runtime))
    throw new UnusableInput(
      `${command} needs live access. Set ARGOCD_SERVER and ARGOCD_AUTH_TOKEN, as docs/live.md says.`,
    );
  return { ...runtime, live: { ...runtime.live, stuckSeconds: flags.stuckAfter ?? runtime.live.stuckSeconds } };
}

/** The clone, once it has a commit that Argo CD names. Throws `GitError`. */
export async function cloneWith(repo: string, revision: string): Promise<string> {
  if (!(await commitOf(repo, revision)))
    await git(repo, ["fetch", "--quiet", "--no-write-fetch-head", "origin", revision]);
  return repo;
}

export function secretHider(request: LoadRequest, always: string[]): SecretHider {
  return async (names, revisions, texts) => {
    // A revision of another repository is not in this clone.
    const known = await Promise.all(revisions.map((revision) => commitOf(request.repo, revision)));
    const commits = unique([...always, ...known.flatMap((commit) => commit ?? [])]);
    return withoutSecrets({ ...request, runtime: withoutLiveAccess(request.runtime) }, { names, commits, texts });
  };
}
