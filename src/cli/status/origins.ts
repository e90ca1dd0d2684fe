import pLimit from "p-limit";
import { withoutLiveAccess } from "../../follow/live-access.ts";
import { UnusableInput } from "../../io/errors.ts";
import { commitOf, git, lastChange } from "../../io/git/git.ts";
import type { LoadRequest } from "../../load/open/request.ts";
import type { Finding, Plan, Sync, Verdict } from "../../model/plan.ts";
import { plan } from "../../plan/index.ts";
import { groupBy } from "../../util/group.ts";
import type { Troubled } from "./conditions.ts";
import { CONDITIONS } from "./conditions.ts";
/** The commit that brought an Application to where it is, and what our plan of it says. */
export interface Origin {
  commit: string;
  subject: string;
  pullRequest?: number;
  /** Absent where it was not planned. */
  plan?: {
    verdict: Verdict;
    outcome?: Sync["outcome"];
    findings: Pick<Finding, "rule" | "severity" | "title" | "fix">[];
  };
}

/** Each plan takes a second or more, and an incident seldom has more causes. */
const MOST_PLANS = 5;

/** As GitHub, GitLab and Gitea name it in a merge or a squash. */
function pullRequestIn(message: string): number | undefined {
  const found =
    /^Merge pull request #(\d+)|\(#(\d+)\)|^See merge request \S*!(\d+)|^Reviewed-on: \S+\/pulls\/(\d+)/m.exec(message);
  return Number(found?.slice(1).find(Boolean)) || undefined;
}

async function lastChangeAt(request: LoadRequest, revisions: string[], paths: string[]): ReturnType<typeof lastChange> {
  const { repo } = request;
  for (const revision of paths.length ? revisions.filter((one) => /^[0-9a-f]{40,64}$/.test(one)) : []) {
    if (await commitOf(repo, revision)) return lastChange(repo, revision, paths);
  }
  return undefined;
}

/** Finds the commit behind each trouble. Out of sync with no new commit is drift, and has none. */
export async function withOrigins(
  troubled: Troubled[],
  request: LoadRequest,
): Promise<(Troubled & { origin?: Origin })[]> {
  const traced = await pLimit(4).map(troubled, async (each) => {
    const { paths } = each.expected;
    const [synced, compared] = [
      await lastChangeAt(request, each.synced, paths),
      await lastChangeAt(request, each.compared, paths),
    ];
    if (each.condition !== "drifted") return { each, change: each.isFromSync ? synced : compared };
    if (each.synced.some(Boolean) && synced?.commit === compared?.commit) return { each };
    return { each: { ...each, condition: each.progress.automated ? "syncing" : "manual" } as const, change: compared };
  });
  const gravestFirst = traced.toSorted(
    (a, b) => CONDITIONS.indexOf(a.each.condition) - CONDITIONS.indexOf(b.each.condition),
  );
  const origins = new Map<Troubled, Origin>();
  for (const [index, group] of groupBy(
    gravestFirst.filter(({ change }) => change),
    ({ change }) => change?.commit ?? "",
  ).entries()) {
    const { commit = "", parent } = group[0].change ?? {};
    const message = await git(request.repo, ["log", "-1", "--format=%B", commit, "--"]);
    const planned =
      index < MOST_PLANS
        ? await planOf(
            { ...request, base: parent, head: commit },
            group.map(({ each }) => each.expected.name),
          )
        : undefined;
    for (const { each } of group) {
      const own = planned?.applications.find(({ name }) => name === each.expected.name);
      const findings = (own?.findings ?? [])
        .filter(({ severity }) => severity !== "note")
        .map(({ rule, severity, title, fix }) => ({ rule, severity, title, fix }));
      const said = planned && { verdict: planned.verdict, outcome: own?.sync.outcome, findings };
      origins.set(each, {
        commit,
        subject: message.split("\n")[0] ?? "",
        pullRequest: pullRequestIn(message),
        plan: said,
      });
    }
  }
  return gravestFirst.map(({ each }) => ({ ...each, origin: origins.get(each) }));
}

function planOf(request: LoadRequest, names: string[]): Promise<Plan | undefined> {
  return plan({ ...request, only: new Set(names), runtime: withoutLiveAccess(request.runtime) }).catch((error) =>
    error instanceof UnusableInput ? undefined : Promise.reject(error),
  );
}
