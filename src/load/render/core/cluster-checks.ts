import { unique } from "../../../util/group.ts";

/** What a chart's templates ask about the cluster. */
export interface ClusterChecks {
  /** As `group/version` or `group/version/Kind`. */
  apis: string[];
  kubeVersion: boolean;
}

const API = /[a-z0-9-]+(?:\.[a-z0-9-]+)+\/v\d+(?:(?:alpha|beta)\d+)?(?:\/[A-Z]\w*)?/g;
const ACTION = /\{\{.*?\}\}/gs;

function apisNamedIn(text: string): string[] {
  return text.match(API) ?? [];
}

/** The API may be passed through a helper or a variable, so every one that an action names counts. */
export function clusterChecksIn(templates: string): ClusterChecks {
  const actions = templates.includes(".APIVersions") ? (templates.match(ACTION) ?? []) : [];
  return { apis: unique(actions.flatMap(apisNamedIn)), kubeVersion: templates.includes(".KubeVersion") };
}

export function mergeClusterChecks(all: readonly ClusterChecks[]): ClusterChecks {
  return { apis: unique(all.flatMap(({ apis }) => apis)), kubeVersion: all.some(({ kubeVersion }) => kubeVersion) };
}
