import { dump } from "js-yaml";
import type { Path } from "../../../model/json.ts";
import { startsWith } from "../../../model/path.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { pathsNamedBy, rulesFor } from "../../argocd/ignore.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { scaleTargetOf } from "../../cluster/kinds/horizontal-pod-autoscaler.ts";
import { kindOf } from "../../cluster/registry.ts";

export function isIgnored(context: RuleContext, manifest: Manifest, path: Path): boolean {
  return rulesFor(context, manifest.ref).some(
    (rule) =>
      rule.managedFieldsManagers.length > 0 ||
      pathsNamedBy(rule, manifest.object, context.jq).some((prefix) => startsWith(path, prefix)),
  );
}

/** The narrowest addition to the Application's spec that leaves these fields to the cluster. */
export function ignoreSnippet(
  { ref }: Manifest,
  selection: { jsonPointers: string[] } | { jqPathExpressions: string[] } | undefined,
): string {
  const ignoreDifferences = selection && [{ group: ref.group, kind: ref.kind, name: ref.name, ...selection }];
  return dump(
    {
      spec: {
        ...(ignoreDifferences && { ignoreDifferences }),
        syncPolicy: { syncOptions: ["RespectIgnoreDifferences=true"] },
      },
    },
    { lineWidth: -1 },
  ).trimEnd();
}

/** The autoscaler, among `all`, that sets a workload's replicas. */
export function scalerOf(workload: Manifest, all: readonly Manifest[]): Manifest | undefined {
  return all.find((scaler) => {
    if (scaler.ref.namespace !== workload.ref.namespace || !kindOf(scaler.ref).autoscales) return false;
    const { kind, name } = scaleTargetOf(scaler);
    return kind === workload.ref.kind && name === workload.ref.name;
  });
}
