import type { Monitor } from "../../io/progress.ts";
import { mapWithProgress } from "../../io/progress.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import { groupBy, unique } from "../../util/group.ts";
import type { LoadRequest } from "../open/request.ts";
import type { Renderer } from "../render/renderer.ts";
import type { Candidate } from "./candidate.ts";
import { withInput } from "./candidate.ts";
import { CapabilityRenderer } from "./capabilities.ts";
import { NeighbourFinder } from "./neighbours.ts";
import { syncedByAnyCommit } from "./out-of-sync.ts";
import { pluginsUsedBy } from "./plugins.ts";
import { renderSides, withHeadRender } from "./render-pairs.ts";
import { sameOutput } from "./same-output.ts";
import { unseenNeighbours } from "./unseen-neighbours.ts";
import { Vocabularies } from "./vocabularies.ts";

function chartOf({ input: { base, head } }: Candidate): string {
  const application = (head ?? base)?.object;
  return application ? String(sourcesOf(application).map(({ chart, path }) => chart ?? path)) : "";
}

/** Applies `work` to the chosen candidates, and keeps the others and the order. */
async function update(
  candidates: Candidate[],
  chosen: Candidate[],
  message: string,
  monitor: Monitor,
  work: (candidate: Candidate) => Promise<Candidate>,
): Promise<Candidate[]> {
  // Renders of one chart that follow each other share a laid-out folder.
  const inChartOrder = groupBy(chosen, chartOf).flat();
  const updated = new Map(
    await mapWithProgress(inChartOrder, message, monitor, async (one) => [one, await work(one)] as const),
  );
  return candidates.map((candidate) => updated.get(candidate) ?? candidate);
}

export function usesPlugin({ found: { head } }: Candidate): boolean {
  return Boolean(head?.reads.paths.length && head.reads.types.some(({ type }) => type === "plugin"));
}

/** Renders the affected Applications. A plugin may read any file, so one is also rendered to see if it reads `unclaimed`. */
export function renderAffected(
  candidates: Candidate[],
  unclaimed: string[],
  editedPlugins: ReadonlyMap<string, string>,
  renderer: Renderer,
  monitor: Monitor,
): Promise<Candidate[]> {
  const chosen = candidates.filter((candidate) => {
    const { selection } = candidate.input;
    return selection === "affected" || (selection === "untouched" && unclaimed.length > 0 && usesPlugin(candidate));
  });
  const capabilities = new CapabilityRenderer(candidates, renderer);
  return update(candidates, chosen, "Rendering", monitor, async (candidate) => {
    const rendered = await capabilities.render(candidate, (one) => renderSides(one, renderer));
    const { selection, base, head } = rendered.input;
    if (selection === "untouched" && !sameOutput(base?.renders.base, head?.renders.head))
      return withInput(rendered, { selection: "affected", changedPaths: unclaimed });
    // Its project only permits more, which cannot break it. So a failure to render it is no gap.
    const render = head?.renders.head;
    if (candidate.onlyGainsPermissions && (render?.status !== "rendered" || render.partial))
      return withInput(rendered, { selection: "neighbour" });
    const edited = pluginsUsedBy(candidate).find((name) => editedPlugins.has(name));
    if (!edited) return rendered;
    return withHeadRender(rendered, { status: "unchecked", cause: { kind: "plugin-edited", plugin: edited } });
  });
}

/** Renders the untouched Applications whose objects the change can meet, or that the merge makes sync. */
export async function renderNeighbours(
  candidates: Candidate[],
  renderer: Renderer,
  request: LoadRequest,
): Promise<{ candidates: Candidate[] } & Pick<Inputs, "problems" | "assumptions">> {
  const finder = new NeighbourFinder(new Vocabularies(renderer), renderer.context.repos.memo);
  const done = new Set<Candidate["found"]>();
  const render = (all: Candidate[], chosen: Candidate[]): Promise<Candidate[]> => {
    const neighbours = unique(chosen).filter(({ found }) => !done.has(found));
    for (const { found } of neighbours) done.add(found);
    return update(all, neighbours, "Rendering neighbours", request, (candidate) => {
      const isUntouched = candidate.input.selection === "untouched";
      return renderSides(isUntouched ? withInput(candidate, { selection: "neighbour" }) : candidate, renderer);
    });
  };
  const nearby = [...(await finder.reachedByChange(candidates)), ...syncedByAnyCommit(candidates, request.known)];
  const first = await render(candidates, nearby);
  const all = await render(first, await finder.behindPolicies(first));
  const unseen = await unseenNeighbours(all, done, finder);
  const rest = all.filter(({ input }) => input.selection === "untouched" && !input.head?.assumed);
  return { candidates: request.exhaustive ? await render(all, rest) : all, ...unseen };
}
