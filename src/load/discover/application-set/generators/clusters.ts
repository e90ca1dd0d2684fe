import { type Selector, selectorSchema, selects } from "../../../../model/argocd/application-set.ts";
import { flatten, normalize } from "../../../../model/argocd/parameters.ts";
import { type JsonObject, objectAt } from "../../../../model/json.ts";
import { parseObject } from "../../../render/core/parse.ts";
import { type ClusterEntry, hasSecret, IN_CLUSTER, SECRET_TYPE } from "../../scan/clusters.ts";
import type { GeneratorContext, ParamsGenerator } from "./generator.ts";
import { withValues } from "./values.ts";

/** The name of a made-up cluster, and the value of its labels. */
export const STAND_IN = "stand-in";

/** A cluster that the selector would pick. */
function standIn({ matchLabels, matchExpressions }: Selector): ClusterEntry {
  const wanted = matchExpressions.filter(({ operator }) => operator === "In" || operator === "Exists");
  const labels = {
    ...Object.fromEntries(wanted.map(({ key, values }) => [key, values[0] ?? STAND_IN])),
    ...matchLabels,
  };
  return { name: STAND_IN, server: `https://${STAND_IN}.invalid`, labels, annotations: {} };
}

function paramsOf({ name, server, project = "", labels, annotations }: ClusterEntry, goTemplate: boolean): JsonObject {
  const metadata = {
    labels: { ...labels, [SECRET_TYPE]: "cluster" },
    ...(Object.keys(annotations).length && { annotations }),
  };
  return {
    name,
    nameNormalized: normalize(name),
    server,
    project,
    ...(goTemplate ? { metadata } : flatten({ metadata })),
  };
}

function select(spec: JsonObject, { clusters, set, allowsStandIn, onStandIn }: GeneratorContext): JsonObject[] {
  const selector = parseObject(selectorSchema, objectAt(spec, "selector"), "the cluster selector");
  const isEmpty = !Object.keys(selector.matchLabels).length && !selector.matchExpressions.length;
  const matches = ({ labels }: ClusterEntry): boolean => selects(selector, { ...labels, [SECRET_TYPE]: "cluster" });
  const chosen = clusters.filter(hasSecret).filter(matches);
  if (!chosen.length && allowsStandIn) {
    onStandIn(standIn(selector));
    if (!isEmpty) chosen.push(...[standIn(selector)].filter(matches));
  }
  // Argo CD's own cluster has no Secret, and so no labels, unless someone made one.
  const own = isEmpty && !chosen.some(({ server }) => server === IN_CLUSTER.server);
  const ownParams = { ...IN_CLUSTER, nameNormalized: IN_CLUSTER.name, project: "" };
  return [...chosen.map((cluster) => paramsOf(cluster, set.spec.goTemplate)), ...(own ? [ownParams] : [])];
}

export const clusters: ParamsGenerator = async (specs, context) => {
  const groups = await withValues(
    specs,
    specs.map((spec) => select(spec, context)),
    context,
  );
  return groups.map((group, index) => (specs[index]?.flatList ? [{ clusters: group }] : group));
};
