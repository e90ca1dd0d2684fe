import { dump } from "js-yaml";
import { at, type Path, stringAt } from "../../../model/json.ts";
import { startsWith } from "../../../model/path.ts";
import { AUTOSCALER } from "../../cluster/kinds.ts";
import type { Manifest } from "../../manifest.ts";
import type { Review } from "../../review/review.ts";
import { namedBy, rulesFor } from "../../sync/ignore.ts";

export function isIgnored(review: Review, manifest: Manifest, path: Path): boolean {
  return rulesFor(review, manifest.ref).some(
    (rule) =>
      rule.managedFieldsManagers.length > 0 ||
      namedBy(rule, manifest.object, review.jq).some((prefix) => startsWith(path, prefix)),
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

/** The HorizontalPodAutoscaler or KEDA ScaledObject, among `all`, that sets a workload's replicas. */
export function scalerOf(workload: Manifest, all: readonly Manifest[]): Manifest | undefined {
  return all.find((scaler) => {
    if (
      scaler.ref.namespace !== workload.ref.namespace ||
      !(scaler.is(AUTOSCALER) || scaler.is("keda.sh/ScaledObject"))
    )
      return false;
    const target = at(scaler.object, "spec", "scaleTargetRef");
    return (
      stringAt(target, "name") === workload.ref.name && (stringAt(target, "kind") ?? "Deployment") === workload.ref.kind
    );
  });
}
