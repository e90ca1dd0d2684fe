import { DEFAULT_ARGOCD, DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Repos } from "../open/repos.ts";
import type { Candidate } from "../select/candidates.ts";

/** What the plan of these Applications takes for granted. */
export function assumptionsAbout(affected: Candidate[], { config }: Repos): Assumption[] {
  if (!affected.length) return [];
  const latest = affected.flatMap(({ found }) => found.head ?? found.base ?? []);
  const assumesKubernetes = affected.some(
    ({ destinations }) => (destinations.head ?? destinations.base)?.target.assumesVersion,
  );
  const argocd = config.argocdVersion ? undefined : DEFAULT_ARGOCD;
  const kubernetes = assumesKubernetes ? DEFAULT_KUBERNETES : undefined;
  const files = latest.filter(({ assumedFor }) => assumedFor !== undefined).map(({ root }) => root.file);
  const sets = unique(latest.flatMap(({ standIn, set }) => (standIn && set ? set.name : [])));

  const renders = affected.flatMap(({ input }) => [input.base?.renders.base, input.head?.renders.head]);
  const apis = unique(renders.flatMap((render) => (render?.status === "rendered" && render.assumedApis) || []));

  const assumptions: Assumption[] = [];
  if (argocd || kubernetes) assumptions.push({ kind: "versions", argocd, kubernetes });
  if (apis.length) assumptions.push({ kind: "served-apis", apis });
  if (files.length) assumptions.push({ kind: "assumed-applications", files });
  if (sets.length) assumptions.push({ kind: "stand-in-cluster", sets });
  return [
    ...assumptions,
    ...uniqueBy(
      latest.flatMap(({ renderedBranch }) => renderedBranch ?? []),
      keyOf,
    ),
  ];
}
