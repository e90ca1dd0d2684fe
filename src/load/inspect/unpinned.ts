import type { Application } from "../../model/argocd/application.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { bothSides } from "../../model/inputs/sides.ts";
import type { Repos } from "../open/repos.ts";
import type { Renderer } from "../render/renderer.ts";
import { isGitSource } from "../render/sources.ts";
import type { Candidate } from "../select/candidate.ts";
import { withInput } from "../select/candidate.ts";

/** The Application as it is once its sources in this repository follow the target branch. */
function withPinsMoved(application: Application, { repositories, subject }: Repos): Application {
  const moved = structuredClone(application);
  for (const source of sourcesOf(moved))
    if (isGitSource(source) && repositories.isOwn(source.repoURL)) source.targetRevision = subject.targetBranch;
  return moved;
}

/** Renders the changed files that only pinned Applications read, as those will see them. */
export function withUnpinnedRenders(candidates: Candidate[], renderer: Renderer): Promise<Candidate[]> {
  const rendered = new Set(
    candidates.flatMap(({ input }) => (input.selection === "affected" ? input.changedPaths : [])),
  );
  return Promise.all(
    candidates.map(async (candidate) => {
      const { input, destinations } = candidate;
      const { selection, head, changedPaths } = input;
      const target = destinations.head?.target;
      if (selection !== "pinned" || !head || !target || changedPaths.every((path) => rendered.has(path)))
        return candidate;
      const moved = withPinsMoved(head.object, renderer.context.repos);
      return withInput(candidate, { unpinned: await bothSides((side) => renderer.render(moved, side, target)) });
    }),
  );
}
