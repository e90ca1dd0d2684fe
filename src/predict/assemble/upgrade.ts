import type { Upgrade } from "../../model/upgrade.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { crdChanges } from "../diff/crds.ts";
import { rightsChanges } from "../diff/role-rules.ts";
import { workloadsRestart } from "../rules/lifecycle/workloads-restart.ts";
import type { RawFinding } from "./qualify.ts";

/** Undefined unless the version of a remote chart changes. A default may end up in a Secret, so it is scrubbed. */
export function upgradeOf(
  { input, changes }: RuleContext,
  findings: RawFinding[],
  scrub: (text: string) => string,
): Upgrade | undefined {
  if (!input.chartUpgrades) return undefined;
  return {
    charts: input.chartUpgrades.map((chart) => ({
      ...chart,
      defaults: chart.defaults.map(({ key, from, to }) => ({ key, from: from && scrub(from), to: to && scrub(to) })),
    })),
    crds: crdChanges(changes),
    ...rightsChanges(changes),
    restarts: findings.flatMap(({ rule, observation: { resource } }) =>
      rule === workloadsRestart && resource ? `${resource.ref.kind}/${resource.ref.name}` : [],
    ),
  };
}
