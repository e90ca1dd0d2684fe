import type { ApplicationInput, Inputs } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { ApplicationPlan, Finding } from "../../model/plan.ts";
import { rules } from "../rules/index.ts";

/** No neighbour is rendered for a pinned Application. */
const NEEDS_NEIGHBOURS: readonly string[] = rules.flatMap(({ id, needsNeighbours }) => (needsNeighbours ? id : []));

/** The inputs of a change that moves a pinned Application from the target branch's files to the merged ones. */
export function withPinMoved(inputs: Inputs, input: ApplicationInput): Inputs | undefined {
  const { unpinned, head } = input;
  if (!unpinned || !head) return undefined;
  const versions = eachSide((side) => ({
    ...head,
    parent: undefined,
    set: undefined,
    renders: { [side]: unpinned[side] },
  }));
  return { ...inputs, applications: [{ ...input, ...versions, selection: "affected", unpinned: undefined }] };
}

/** Adds the diff and the problems that come when its pin moves. This merge deploys none of it, so they only warn. */
export function withLater(plan: ApplicationPlan, later: ApplicationPlan | undefined): ApplicationPlan {
  if (later?.checked !== "fully") return plan;
  const findings = later.findings
    .filter(({ severity, rule, side }) => severity !== "note" && !side && !NEEDS_NEIGHBOURS.includes(rule))
    .map(
      (finding): Finding => ({
        ...finding,
        severity: "warning",
        title: `Once its pin moves: ${finding.title}`,
        cause: `unpinned ${finding.cause}`,
        commands: undefined,
        checklist: undefined,
        traits: undefined,
      }),
    );
  return { ...plan, diffs: later.diffs, findings: [...plan.findings, ...findings] };
}
