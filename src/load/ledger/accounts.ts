import { applicationId } from "../../model/ids.ts";
import type { Assumption } from "../../model/inputs/assumption.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { InertReason, PathAccount } from "../../model/ledger.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { matchesAny } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import { sameApplication } from "../discover/instances.ts";
import { homeOf } from "../discover/namespaces.ts";
import { aliasHint } from "../open/identity.ts";
import type { Candidate } from "../select/candidate.ts";
import type { Claims } from "./claims.ts";
import { usesThisRepository } from "./claims.ts";
import { harmlessBecause } from "./file-kinds.ts";
import { unclaimedProblems, unknownPaths } from "./unclaimed.ts";
import { unresolvedProblems } from "./unresolved.ts";

function indexBy(candidates: Candidate[], pathsOf: (candidate: Candidate) => string[]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const candidate of candidates)
    for (const path of unique(pathsOf(candidate)))
      getOrCreate(index, path, () => []).push(applicationId(candidate.input));
  return index;
}

/** The paths that declare an Application: its manifest, and if its spec changes, the changed files that produce it. */
export function declaringPaths({ found: { base, head } }: Candidate, discovery: Discovery): string[] {
  const { changes } = discovery.contexts.head.repos;
  const versions = [base, head].flatMap((version) => (version && version.assumedFor === undefined ? version : []));
  const origins = versions.flatMap(({ origin }) => origin?.path ?? []);
  if (base && head && sameApplication(base, head)) return origins;
  const makers = versions.flatMap(({ root, parent, set }) => {
    const contents = SIDES.flatMap((side) => discovery.roots[side]).filter((one) => one.root === root);
    const inputs = contents.flatMap(({ sets }) => sets.find(({ name }) => name === set?.name)?.scope.inputs ?? []);
    const generated = inputs.length ? changes.paths.filter((path) => matchesAny(inputs, path)) : [];
    return [...generated, ...(parent ? [] : changes.within(contents[0]?.reads))];
  });
  return [...origins, ...makers];
}

/** Says what became of every changed path, and reports those behind which Applications are unknown. */
export async function accountForPaths(
  discovery: Discovery,
  claims: Claims,
  candidates: Candidate[],
  isConfigInvalid: boolean,
): Promise<{ paths: PathAccount[]; problems: Problem[]; assumptions: Assumption[] }> {
  const { repos } = discovery.contexts.head;
  const { changes, config } = repos;
  const selected = (selection: ApplicationInput["selection"]): Candidate[] =>
    candidates.filter(({ input }) => input.selection === selection);
  const readers = indexBy(selected("affected"), ({ input }) => input.changedPaths);
  const pinnedReaders = indexBy(candidates, ({ found }) =>
    changes.within(found.base?.reads.pinned, found.head?.reads.pinned),
  );
  const declared = indexBy(candidates, (candidate) => declaringPaths(candidate, discovery));

  const problems = await unresolvedProblems(discovery, claims);
  for (const found of discovery.unwatched) {
    const own = discovery.ownNamespace(discovery.instanceOf(found));
    const { name } = found.object.metadata;
    problems.push({ kind: "unwatched-namespace", name, namespace: homeOf(found) ?? own, own, location: found.origin });
  }
  const effective = changes.paths.filter((path) => readers.has(path) || !harmlessBecause(path, config));
  if (isConfigInvalid && effective.length)
    problems.push({ kind: "unknown-applications", paths: effective, cause: { kind: "invalid-config" } });
  const hidden = unknownPaths(problems);
  const unread = claims.unclaimed.filter((path) => !readers.has(path) && !hidden.has(path));
  problems.push(...(await unclaimedProblems(unread, claims, discovery, candidates)));

  const unknown = unknownPaths(problems);
  const unclaimed = new Set(claims.unclaimed);
  const paths = changes.paths.map((path): PathAccount => {
    const account = { path, readBy: readers.get(path) ?? [], declares: declared.get(path) ?? [] };
    const inert = (why: InertReason): PathAccount => ({ ...account, status: "inert", why });
    if (unknown.has(path)) return { ...account, status: "unknown" };
    if (readers.has(path)) return { ...account, status: "read" };
    if (claims.isDeclaring(path) || claims.configuring.has(path)) return { ...account, status: "declares" };
    if (pinnedReaders.has(path)) return { ...inert("other-revision"), readBy: pinnedReaders.get(path) ?? [] };
    if (unclaimed.has(path)) return inert(claims.deployable.has(path) ? "not-deployed" : "not-a-manifest");
    const harmless = harmlessBecause(path, config);
    return harmless ? inert(harmless) : { ...account, status: "unknown" };
  });

  const undeployed = paths.filter(({ why }) => why === "not-deployed").map(({ path }) => path);
  const mayBeFork = claims.unclaimed.length > 0 && discovery.applications.length > 0 && !usesThisRepository(discovery);
  const assumptions = mayBeFork ? await aliasHint(repos) : [];
  if (undeployed.length) assumptions.push({ kind: "not-deployed", paths: undeployed });
  return { paths, problems, assumptions };
}
