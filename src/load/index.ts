import type { Inputs, Problem } from "../model/inputs.ts";
import { compareText } from "../model/json.ts";
import { code, list } from "../model/prose.ts";
import { discover } from "./discover/discover.ts";
import { waitingForACommit } from "./live/waiting.ts";
import { type Opened, withSession } from "./open.ts";
import type { LoadRequest } from "./request.ts";
import { assumptionsAbout } from "./select/assumptions.ts";
import { droppedValues } from "./select/dropped-values.ts";
import { encryptedChanges } from "./select/encrypted.ts";
import { gapProblems } from "./select/gaps.ts";
import { neighboursAmong } from "./select/neighbours.ts";
import { forEach, renderSides, sameOutput } from "./select/renders.ts";
import { changedPlugins, pluginProblems, pluginsOf, select } from "./select/select.ts";
import { followUnclaimed } from "./select/unclaimed.ts";
import { unusedValues } from "./select/unused-values.ts";
import { type Candidate, catalogOf } from "./select/versions.ts";

export { UnusableInput } from "../io/errors.ts";
export { lastChange } from "../io/git/git.ts";
export type { KnownInstance, LoadRequest } from "./request.ts";

type Findings = Pick<Inputs, "instances" | "applications" | "problems" | "assumptions">;

/** Two commits → all that `predict` may know. Throws `UnusableInput`. */
export function load(request: LoadRequest): Promise<Inputs> {
  return withSession(request, false, async (opened) => {
    const { session, commits, conflicts } = opened;
    const { url, targetBranch } = session.subject;
    const { changes } = session;
    const found = conflicts.length ? conflicted(conflicts, targetBranch) : await follow(opened, request);
    const repository = { url, targetBranch };
    return {
      repository,
      commits,
      changedPaths: [...changes.paths],
      now: new Date().toISOString(),
      config: session.config,
      ...found,
    };
  });
}

function conflicted(paths: string[], targetBranch: string): Findings {
  const problem: Problem = {
    kind: "merge-conflict",
    introduced: true,
    message: `The change conflicts with ${code(targetBranch)} in ${list(paths.map(code))}, so there is no merge result to plan.`,
    fix: `Merge ${code(targetBranch)} into the branch, or rebase on it, and resolve the conflict.`,
    location: { path: paths[0] ?? "" },
  };
  return { instances: [], applications: [], problems: [problem], assumptions: [] };
}

async function follow(opened: Opened, { known, only, onProgress }: LoadRequest): Promise<Findings> {
  const { session } = opened;
  const { changes } = session;
  onProgress?.({ message: "Finding Applications" });
  const discovery = await discover(session, known);
  const unclaimed = await followUnclaimed(discovery, changes, session);
  const entries = [...discovery.entries, ...unclaimed.entries].sort(
    (a, b) => compareText(a.instance, b.instance) || compareText(a.name, b.name),
  );
  const catalog = catalogOf(entries, discovery, session);
  const { candidates, instances } = catalog;
  const plugins = changedPlugins(discovery);
  select(catalog, changes, plugins, session);
  for (const { input } of only ? candidates : []) if (!only?.has(input.name)) input.selection = "untouched";

  // A plugin may read any file. Where nothing else accounts for a changed one, its output decides.
  const isInDoubt = ({ entry, input }: Candidate): boolean =>
    input.selection === "untouched" &&
    unclaimed.paths.length > 0 &&
    Boolean(entry.head?.reads.paths.length && entry.head.reads.types.some(({ type }) => type === "plugin"));
  const chosen = candidates.filter((candidate) => candidate.input.selection === "affected" || isInDoubt(candidate));
  await forEach(chosen, "Rendering", onProgress, async (candidate) => {
    const { input } = candidate;
    await renderSides(candidate, session);
    if (input.selection === "untouched" && !sameOutput(input.base?.renders.base, input.head?.renders.head)) {
      Object.assign(input, { selection: "affected", changedPaths: unclaimed.paths });
    }
    const edited = pluginsOf(candidate).find((name) => plugins.has(name));
    if (edited && input.head) {
      const reason = `This change edits its plugin ${code(edited)}, and a plugin from a pull request is never run. Restart repo-server after the merge, and check its diff there.`;
      input.head.renders.head = { status: "unchecked", reason };
    }
  });
  const affected = candidates.filter(({ input }) => input.selection === "affected");

  const nearby = await neighboursAmong(candidates, session.subject.trees.head.files);
  const neighbours = [...new Set([...nearby, ...waitingForACommit(candidates, known)])];
  await forEach(neighbours, "Rendering neighbours", onProgress, async (candidate) => {
    if (candidate.input.selection === "untouched") candidate.input.selection = "neighbour";
    await renderSides(candidate, session);
  });

  return {
    instances,
    applications: candidates.map(({ input }) => input),
    problems: [
      ...opened.problems,
      ...(await unusedValues(affected, session)),
      ...(await Promise.all(affected.map((candidate) => droppedValues(candidate, session)))).flat(),
      ...(await encryptedChanges(affected, session)),
      ...gapProblems(discovery, changes),
      ...unclaimed.problems,
      ...pluginProblems(plugins, candidates),
    ],
    assumptions: [...opened.assumptions, ...assumptionsAbout(affected, session), ...unclaimed.assumptions],
  };
}
