import { sourcesOf } from "../../model/argocd/application.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import type { Candidate } from "./candidate.ts";
import type { NeighbourFinder } from "./neighbours.ts";

/** The causes that are trouble on this machine, without which the Application would have been rendered. */
const OURS = /^(limit|tool-.*|disk|bug)$/;

function causesOf(render: Render | undefined): UncheckedCause[] {
  if (render?.status === "unchecked") return [render.cause];
  return (render?.status === "rendered" && render.partial) || [];
}

/** Whether a chart that could not be fetched may hold policies, going by its name, which is all that we know of it. */
function isNamedForPolicies({ input }: Candidate, cause: UncheckedCause): boolean {
  const sources = input.head ? sourcesOf(input.head.object) : [];
  const names = cause.kind === "left-out" ? [cause.name] : sources.map(({ chart = "" }) => chart);
  return names.some((name) => /(?<!network-?)policies/.test(name));
}

/**
 * Accounts for the unchanged Applications that were looked for and not seen. One that shows a sign of policies, or
 * that our own trouble hid, is a gap. Any other is only named: most hold nothing that bears on the change.
 */
export async function unseenNeighbours(
  candidates: Candidate[],
  rendered: ReadonlySet<Candidate["found"]>,
  finder: NeighbourFinder,
): Promise<Pick<Inputs, "problems" | "assumptions">> {
  const problems: Problem[] = [];
  const named: string[] = [];
  for (const candidate of candidates) {
    const { found, input } = candidate;
    const render = rendered.has(found) ? input.head?.renders.head : undefined;
    const causes = render ? causesOf(render) : (finder.vocabularies.unsearched.get(found) ?? []);
    const hidesPolicies = render?.status === "unchecked" && (await finder.holdsPolicies(candidate));
    const cause = causes.find(
      (one) => hidesPolicies || (render && OURS.test(one.kind)) || isNamedForPolicies(candidate, one),
    );
    if (cause) problems.push({ kind: "neighbour-unseen", name: input.name, cause });
    else if (causes.length) named.push(input.name);
  }
  return { problems, assumptions: named.length ? [{ kind: "neighbours-unseen", names: named }] : [] };
}
