import { DEFAULT_ARGOCD, DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import { code, list } from "../../model/prose.ts";
import { HYDRATED } from "../discover/declared.ts";
import type { Repos } from "../open/repos.ts";
import type { Candidate } from "../select/candidates.ts";

/** What the plan of these Applications takes for granted. */
export function assumptionsAbout(affected: Candidate[], { config }: Repos): string[] {
  if (!affected.length) return [];
  const latest = affected.flatMap(({ found }) => found.head ?? found.base ?? []);
  const versions = [
    ...(config.argocdVersion ? [] : [`Argo CD ${DEFAULT_ARGOCD}`]),
    ...(affected.some(({ destinations }) => (destinations.head ?? destinations.base)?.assumesVersion)
      ? [`Kubernetes ${DEFAULT_KUBERNETES}`]
      : []),
  ];
  const guessed = latest.filter(({ assumedFor }) => assumedFor !== undefined).map(({ root }) => code(root.file));
  const sets = [...new Set(latest.flatMap(({ standIn, set }) => (standIn && set ? code(set.name) : [])))];
  return [
    ...(versions.length ? [`${list(versions)} ${versions.length > 1 ? "are" : "is"} assumed.`] : []),
    ...(guessed.length
      ? [
          `No known Application reads ${list(guessed)}. Each is planned as an environment, with automated sync and prune assumed.`,
        ]
      : []),
    ...(sets.length
      ? [
          `No clusters are known, so ${list(sets)} ${sets.length > 1 ? "are" : "is"} planned for one stand-in cluster. ${code("syncplan doctor")} drafts the list.`,
        ]
      : []),
    ...new Set(latest.flatMap(({ object }) => object.metadata.annotations[HYDRATED] ?? [])),
  ];
}
