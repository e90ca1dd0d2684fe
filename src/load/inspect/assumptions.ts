import { bundledTools, DEFAULT_ARGOCD, standInFor } from "../../model/argocd/version.ts";
import { DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Candidate } from "../select/candidate.ts";

/** The tools that rendered an Application, where its Argo CD is known to bundle another minor version. */
function otherTools({ input, destinations }: Candidate): Assumption[] {
  const render = input.head?.renders.head;
  const argocd = destinations.head?.target.argocd;
  if (render?.status !== "rendered" || !argocd || argocd.versionFrom === "assumed") return [];
  const minor = (version: string): string => /\d+\.\d+/.exec(version)?.[0] ?? version;
  return Object.entries(bundledTools(argocd.version)).flatMap(([tool, version]): Assumption[] => {
    const used = minor(render.tools?.find(({ name }) => name === tool)?.version ?? version);
    return used === minor(version) ? [] : [{ kind: "other-tool-version", tool, used, bundled: minor(version) }];
  });
}

/** What the plan of these Applications takes for granted. */
export function assumptionsAbout(affected: Candidate[]): Assumption[] {
  if (!affected.length) return [];
  const latest = affected.flatMap(({ found }) => found.head ?? found.base ?? []);
  const assumesKubernetes = affected.some(
    ({ destinations }) => (destinations.head ?? destinations.base)?.target.assumesVersion,
  );
  const servers = affected.flatMap(({ destinations }) => (destinations.head ?? destinations.base)?.target.argocd ?? []);
  const argocd = servers.some(({ versionFrom }) => versionFrom === "assumed") ? DEFAULT_ARGOCD : undefined;
  const inGit = unique(servers.filter(({ versionFrom }) => versionFrom === "git").map(({ version }) => version));
  const kubernetes = assumesKubernetes ? DEFAULT_KUBERNETES : undefined;
  const files = latest.filter(({ assumedFor }) => assumedFor !== undefined).map(({ root }) => root.file);
  const sets = unique(latest.flatMap(({ standIn, set }) => (standIn && set ? set.name : [])));

  const renders = affected.flatMap(({ input }) => [input.base?.renders.base, input.head?.renders.head]);
  const apis = unique(renders.flatMap((render) => (render?.status === "rendered" && render.assumedApis) || []));

  const assumptions: Assumption[] = [];
  if (argocd || kubernetes) assumptions.push({ kind: "versions", argocd, kubernetes });
  if (inGit.length) assumptions.push({ kind: "version-in-git", versions: inGit });
  for (const version of unique(servers.map((server) => server.version))) {
    const modelled = standInFor(version);
    if (modelled) assumptions.push({ kind: "version-unknown", version, modelled });
  }
  if (affected.some(({ assumesProgressiveSyncs }) => assumesProgressiveSyncs))
    assumptions.push({ kind: "progressive-syncs" });
  assumptions.push(...uniqueBy(affected.flatMap(otherTools), keyOf));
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
