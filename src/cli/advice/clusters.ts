import { SECRET_TYPE } from "../../load/discover/scan/clusters.ts";
import type { Survey } from "../../load/survey.ts";
import type { Suggestion } from "../../model/config/config.ts";
import { groupBy, unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { without } from "./draft.ts";

type UnknownCluster = Survey["unknownClusters"][number];

function clusterFor(
  name: string,
  wanted: UnknownCluster[],
  instance?: string,
): NonNullable<Suggestion["clusters"]>[number] {
  const all = (field: "labels" | "annotations"): Record<string, string> | undefined =>
    without(Object.assign({}, ...wanted.map((one) => one[field])), SECRET_TYPE);
  return {
    name,
    server: `https://${name}.example.com`,
    instance,
    labels: all("labels"),
    annotations: all("annotations"),
  };
}

/**
 * Example entries for `clusters`: one for each cluster that a set names, and one for each other selector that matches
 * none. They have the labels that the sets select by, and the annotations that their templates read.
 */
export function exampleClusters({ unknownClusters, applications }: Survey): Suggestion {
  const hasInstances = new Set(applications.map(({ instance }) => instance)).size > 1;
  const names = unique(unknownClusters.flatMap(({ names }) => names)).sort();
  const named = names.map((name) =>
    clusterFor(
      name,
      unknownClusters.filter((one) => one.names.includes(name)),
    ),
  );
  const matchesNamed = ({ labels }: UnknownCluster): boolean =>
    named.some((cluster) =>
      Object.entries(labels).every(([key, value]) => key === SECRET_TYPE || cluster.labels?.[key] === value),
    );
  const unnamed = groupBy(
    unknownClusters.filter((one) => !matchesNamed(one)),
    ({ instance, labels }) => keyOf(instance, labels),
  ).map((alike, index) => clusterFor(`cluster-${index + 1}`, alike, hasInstances ? alike[0].instance : undefined));
  return { clusters: [...named, ...unnamed] };
}
