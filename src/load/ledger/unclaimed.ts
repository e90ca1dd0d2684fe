import type { Problem } from "../../model/inputs/problem.ts";
import { bothSides } from "../../model/inputs/sides.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { matchesAny, nameOf, parentOf } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import { VALUES_FILE } from "../discover/scan/buildables.ts";
import { editedKeys, valuesIn } from "../inspect/helm-values/keys.ts";
import type { Candidate } from "../select/candidate.ts";
import { usesPlugin } from "../select/select.ts";
import type { Claims } from "./claims.ts";
import { usesThisRepository } from "./claims.ts";
import { isDataFile } from "./file-kinds.ts";
import { setsWithUnknownClusters } from "./guesses.ts";

/** A plugin gets the whole repository, so one that cannot be run may read any file. */
function behindPlugins(paths: string[], { deployable }: Claims, candidates: Candidate[]): Problem[] {
  const readable = paths.filter((path) => deployable.has(path) || isDataFile(path));
  const causes = candidates.filter(usesPlugin).flatMap(({ input: { head } }) => {
    const render = head?.renders.head;
    // A plugin whose definition the change edits did run, in the operator's version, so it hides no file.
    return render?.status === "unchecked" && render.cause.kind !== "plugin-edited" ? [render.cause] : [];
  });
  const [path] = readable;
  if (!path) return [];
  return uniqueBy(causes, keyOf).map((cause) => ({
    kind: "unknown-applications",
    paths: readable,
    cause,
    location: { path },
  }));
}

/** Gaps for the values files that a set chooses by cluster, where we do not know that cluster. */
function behindUnknownClusters(paths: string[], discovery: Discovery): Problem[] {
  return uniqueBy(setsWithUnknownClusters(discovery), ({ name }) => name).flatMap(
    ({ name, scope, origin }): Problem[] => {
      const read = paths.filter((path) => matchesAny(scope.valueFiles, path));
      const source = { type: "object", kind: "ApplicationSet", name } as const;
      return read.length
        ? [{ kind: "unknown-applications", source, paths: read, cause: { kind: "unknown-clusters" }, location: origin }]
        : [];
    },
  );
}

/** Where no Application uses this repository, its values files and Helmfiles are for Applications elsewhere. */
function forApplicationsElsewhere(paths: string[], { deployable }: Claims, discovery: Discovery): Problem[] {
  const inputs = usesThisRepository(discovery) ? [] : paths.filter((path) => deployable.get(path) === "input");
  const [path] = inputs;
  return path
    ? [{ kind: "unknown-applications", paths: inputs, cause: { kind: "no-known-application" }, location: { path } }]
    : [];
}

/** The edited values files that lie in a deployed chart, and that no Application lists. */
async function unlistedValuesFiles(paths: string[], discovery: Discovery): Promise<Problem[]> {
  const { trees } = discovery.contexts.head.repos.subject;
  const charts = new Set(
    discovery.applications.flatMap(({ head }) =>
      head?.reads.types.some(({ type }) => type === "helm") ? head.reads.folders : [],
    ),
  );
  const problems: Problem[] = [];
  for (const file of paths.filter((path) => VALUES_FILE.test(nameOf(path)) && charts.has(parentOf(path)))) {
    const values = await bothSides(async (side) => valuesIn(await trees[side].files.text(file).catch(() => "")));
    if (editedKeys(values.base, values.head).length)
      problems.push({ kind: "unused-values-file", file, location: { path: file } });
  }
  return problems;
}

export function unknownPaths(problems: Problem[]): Set<string> {
  return new Set(problems.flatMap((problem) => (problem.kind === "unknown-applications" ? problem.paths : [])));
}

/** Goes through the ways in which an unknown Application could read these paths. Each path gets the first that fits. */
export async function unclaimedProblems(
  paths: string[],
  claims: Claims,
  discovery: Discovery,
  candidates: Candidate[],
): Promise<Problem[]> {
  const steps = [
    (rest: string[]) => behindPlugins(rest, claims, candidates),
    (rest: string[]) => behindUnknownClusters(rest, discovery),
    (rest: string[]) => forApplicationsElsewhere(rest, claims, discovery),
    (rest: string[]) => unlistedValuesFiles(rest, discovery),
  ];
  const problems: Problem[] = [];
  for (const step of steps) {
    const unknown = unknownPaths(problems);
    problems.push(...(await step(paths.filter((path) => !unknown.has(path)))));
  }
  return problems;
}
