import { withSafeMessages } from "../follow/messages.ts";
import { NotChecked, UnusableInput } from "../io/errors.ts";
import { withArgoCds } from "../load/live/live.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { ListedApplication } from "../load/survey.ts";
import { listApplications } from "../load/survey.ts";
import { applicationId } from "../model/ids.ts";
import { describeCauses } from "../model/wording/unchecked.ts";
import { plain } from "../report/outline/text.ts";
import { unique } from "../util/group.ts";
import { nearest } from "../util/nearest.ts";
import { cloneWith, liveRuntimeFor, secretHider } from "./live.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { resolveBranch } from "./shared/branch.ts";
import { withProgress } from "./shared/progress.ts";
import { findTrouble } from "./status/conditions.ts";
import { withOrigins } from "./status/origins.ts";
import type { Reported } from "./status/print.ts";
import { statusAsJson, statusAsText } from "./status/print.ts";

interface StatusFlags extends RepositoryOptions {
  stuckAfter?: number;
  format: "terminal" | "json";
}

function chosen(all: ListedApplication[], focus: string | undefined): ListedApplication[] {
  const found = all.filter(
    (each) => focus === undefined || [each.name, each.environment, applicationId(each)].includes(focus),
  );
  if (found.length || focus === undefined) return found;
  const guess = nearest(
    focus,
    all.flatMap(({ name, environment }) => [name, environment]),
  );
  throw new UnusableInput(
    `there is no Application or environment "${focus}".${guess ? ` Did you mean "${guess}"?` : ""}`,
  );
}

async function report(
  focus: string | undefined,
  request: LoadRequest,
  tip: string,
): Promise<{ seen: number; reported: Reported[] }> {
  const { repo, runtime } = request;
  const listed = chosen(await listApplications({ ...request, head: tip }), focus);
  const { seen, troubled } = await findTrouble(listed, runtime);
  if (!seen) throw new UnusableInput("Argo CD shows the token no Application of this repository.");
  // The clone may be behind. A revision that cannot be fetched, such as another repository's, only goes unnamed.
  const revisions = unique(troubled.flatMap(({ compared, synced }) => [...compared, ...synced])).filter((one) =>
    /^[0-9a-f]{40,64}$/.test(one),
  );
  for (const revision of runtime.offline ? [] : revisions) await cloneWith(repo, revision).catch(() => {});
  const safe = await withSafeMessages(troubled, [], secretHider(request, [tip]));
  return { seen, reported: await withOrigins(safe, request) };
}

export async function statusCommand(focus: string | undefined, flags: StatusFlags): Promise<void> {
  const { repo, config: configFile, format } = flags;
  const runtime = liveRuntimeFor("status", flags);
  const { commit, branch: targetBranch } = await resolveBranch(repo, undefined);
  const { seen, reported } = await withProgress((hooks) =>
    withArgoCds({ runtime, ...hooks }, ({ known }) =>
      report(focus, { repo, targetBranch, configFile, runtime, known, ...hooks }, commit),
    ),
  ).catch((error) => {
    throw error instanceof NotChecked ? new UnusableInput(plain(describeCauses(error.cause))) : error;
  });
  process.stdout.write((format === "json" ? statusAsJson : statusAsText)(reported, seen));
  const isCertain = reported.some(({ condition }) => condition !== "syncing" && condition !== "unknown");
  process.exitCode = isCertain ? 1 : reported.length ? 2 : 0;
}
