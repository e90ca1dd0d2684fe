import type { Upgrade } from "../../model/upgrade.ts";
import { restartsIn } from "../analysis/restarts.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import { crdChanges } from "../diff/crds.ts";
import { rightsChanges } from "../diff/role-rules.ts";

/** Undefined unless the version of a remote chart changes. A default may end up in a Secret, so it is scrubbed. */
export function upgradeOf(context: RuleContext, scrub: (text: string) => string): Upgrade | undefined {
  const { input, changes } = context;
  if (!input.chartUpgrades) return undefined;
  return {
    charts: input.chartUpgrades.map((chart) => ({
      ...chart,
      defaults: chart.defaults.map(({ key, from, to }) => ({ key, from: from && scrub(from), to: to && scrub(to) })),
    })),
    crds: crdChanges(changes),
    ...rightsChanges(changes),
    restarts: restartsIn(context).map(({ resource: { ref } }) => `${ref.kind}/${ref.name}`),
  };
}
