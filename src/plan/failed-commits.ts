import { lastChange } from "../io/git/git.ts";
import { type LoadRequest, loadFromGit } from "../load/index.ts";
import { applicationId } from "../model/ids.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { ApplicationPlan, Finding } from "../model/plan.ts";
import { type Prediction, pathsBehind, relationOf, wentWrong } from "../predict/index.ts";
import { Memo } from "../util/memo.ts";

/** How far back we look for a resource's last change, and how many earlier plans one plan may cost. */
const MOST_STEPS = 5;
const MOST_PLANS = 10;

const isError = ({ severity }: Finding): boolean => severity === "error";

/**
 * Finds the errors that only take back a commit whose own sync failed. The revert of a failed sync is never blocked.
 * Gives that commit for each such finding's id.
 */
export async function failedCommitsOf(
  request: LoadRequest,
  inputs: Inputs,
  present: Prediction,
  predictEarlier: (inputs: Inputs) => Promise<Prediction>,
): Promise<Map<string, string>> {
  const failing = present.draft.applications.filter(({ findings }) => findings.some(isError));
  const failingIds = new Set(failing.map(applicationId));
  const parents = inputs.applications.flatMap(
    (input) => (failingIds.has(applicationId(input)) && input.base?.parent) || [],
  );
  const only = new Set([...failing.map(({ name }) => name), ...parents]);
  const { targetBranch } = inputs.repository;

  const earlier = new Map<string, Prediction>();
  async function between(base: string, head: string): Promise<Prediction | undefined> {
    const key = `${base}..${head}`;
    if (!earlier.has(key) && earlier.size < MOST_PLANS) {
      earlier.set(
        key,
        await predictEarlier(
          await loadFromGit({ ...request, base, head, only, edited: undefined, onConfig: undefined, targetBranch }),
        ),
      );
    }
    return earlier.get(key);
  }

  const lastChanges = new Memo<ReturnType<typeof lastChange>>();
  async function failedCommitOf(application: ApplicationPlan, finding: Finding): Promise<string | undefined> {
    const paths = pathsBehind(inputs, application, finding);
    let from = inputs.commits.base;
    for (let step = 0; step < MOST_STEPS && paths.length; step++) {
      const change = await lastChanges.get([from, ...paths].join("\0"), () => lastChange(request.repo, from, paths));
      const original = change && (await between(change.parent, change.commit));
      const relation = original && relationOf(present, original, application, finding);
      if (!change || !original || relation === "other") return undefined;
      if (relation === "undone") {
        if (!wentWrong(original, application, finding)) return undefined;
        // A later commit may have repaired it. So that commit and all since, planned as one, must still go wrong.
        const since = await between(change.parent, inputs.commits.base);
        return since && wentWrong(since, application, finding) ? change.commit : undefined;
      }
      from = change.parent;
    }
    return undefined;
  }

  const commits = new Map<string, string>();
  for (const application of failing) {
    // With live access, the plan already knows whether the earlier sync got through.
    if (application.live?.checked) continue;
    for (const finding of application.findings.filter(isError)) {
      // Where the history does not load, as in a shallow clone, the error stands.
      const commit = await failedCommitOf(application, finding).catch(() => request.signal?.throwIfAborted());
      if (commit) commits.set(finding.id, commit);
    }
  }
  return commits;
}
