import type { Assumption } from "../../model/inputs/assumption.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { bothSides } from "../../model/inputs/sides.ts";
import { lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import { assumedApplications, claimedPaths, usesThisRepository } from "../discover/assumed.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { DiscoveredApplication } from "../discover/found.ts";
import { buildablesIn } from "../discover/scan/buildables.ts";
import { isIgnored } from "../discover/scan/scan.ts";
import { Changes } from "../open/changes.ts";
import { aliasHint } from "../open/identity.ts";
import type { Repos } from "../open/repos.ts";
import { NEEDS_PLUGIN } from "../render/directory/directory.ts";
import { editedKeys, valuesIn } from "./helm-values/keys.ts";
import { isProse } from "./unresolved.ts";

export interface Unclaimed {
  /** The changed files that no known Application reads. */
  paths: string[];
  /** Stand-ins for whatever deploys them. */
  entries: DiscoveredApplication[];
  problems: Problem[];
  assumptions: Assumption[];
}

const VALUES_FILE = /(^|[-._/])values([-._/].*)?\.ya?ml$/;

/** A deployable file that nothing known reads is never "no changes": it is planned on a guess, or named. */
export async function followUnclaimed(discovery: Discovery, repos: Repos): Promise<Unclaimed> {
  const {
    changes,
    subject: { trees },
  } = repos;
  const claimed = claimedPaths(discovery);
  const paths = changes.paths.filter(
    (path) =>
      !isProse(path) && !lineageOf(path).some((one) => claimed.has(one)) && !isIgnored(path, repos.config.ignore),
  );
  const result: Unclaimed = { paths, entries: [], problems: [], assumptions: [] };
  if (!paths.length) return result;

  const isBare = !usesThisRepository(discovery);
  if (isBare && discovery.applications.length) result.assumptions.push(...(await aliasHint(repos)));
  const scans = SIDES.map((side) => discovery.contexts[side].scan);
  const builds = new Set(scans.flatMap(({ charts, kustomizations }) => [...charts, ...kustomizations]));
  const parts = await Promise.all(
    scans.map((scan) => buildablesIn(scan, discovery.contexts.head.renderer.context.charts)),
  );
  const isManifest = async (path: string): Promise<boolean> => {
    const texts = await Promise.all(
      SIDES.map((side) => (/\.(ya?ml|json)$/.test(path) ? trees[side].files.text(path).catch(() => "") : "")),
    );
    return texts.some((text) =>
      ["apiVersion", "kind", "metadata"].every((key) => new RegExp(`^(\\s*")?${key}"?:`, "m").test(text)),
    );
  };
  const loose = paths.filter(
    (path) =>
      !builds.has(parentOf(path)) &&
      !parts.some(({ isPart }) => isPart(path)) &&
      !scans.some(({ settings }) => settings.has(path)),
  );
  const manifests = (await Promise.all(loose.map(async (path) => ((await isManifest(path)) ? [path] : [])))).flat();

  const unclaimed = new Changes(paths);
  const readBy = (entry: DiscoveredApplication): string[] =>
    unclaimed.within(entry.base?.reads.paths, entry.head?.reads.paths);
  const guesses = await assumedApplications(discovery, isBare ? [...new Set(manifests.map(parentOf))] : []);
  result.entries = guesses.filter((entry) => readBy(entry).length);
  const planned = new Set(result.entries.flatMap(readBy));
  const rest = paths.filter((path) => !planned.has(path) && trees.head.files.entry(path));

  const toolFolders = new Set(
    trees.head.files
      .files()
      .filter((path) => NEEDS_PLUGIN.test(nameOf(path)))
      .map(parentOf),
  );
  const isForTool = (path: string): boolean =>
    /\.(jsonnet|libsonnet)$/.test(path) ||
    (/\.(ya?ml|gotmpl)$/.test(path) && lineageOf(path).some((one) => toolFolders.has(one)));
  const isInBuild = (path: string): boolean =>
    parts.some(({ isPart }) => isPart(path)) || nameOf(path) === "Chart.yaml";
  const unknown = isBare ? rest.filter((path) => isForTool(path) || isInBuild(path) || VALUES_FILE.test(path)) : [];
  if (unknown[0]) {
    result.problems.push({
      kind: "unknown-applications",
      paths: unknown,
      cause: { kind: "no-known-application" },
      location: { path: unknown[0] },
    });
  }
  const deployed = new Set(
    discovery.applications.flatMap(({ head }) =>
      head?.reads.types.some(({ type }) => type === "helm") ? head.reads.folders : [],
    ),
  );
  const strays = rest.filter((path) => VALUES_FILE.test(nameOf(path)) && deployed.has(parentOf(path)));
  for (const path of strays) {
    const values = await bothSides(async (side) => valuesIn(await trees[side].files.text(path).catch(() => "")));
    if (!editedKeys(values.base, values.head).length) continue;
    result.problems.push({
      kind: "unused-values-file",
      file: path,
      location: { path },
    });
  }
  const idle = rest.filter(
    (path) =>
      !unknown.includes(path) &&
      !strays.includes(path) &&
      (manifests.includes(path) || isForTool(path) || isInBuild(path) || VALUES_FILE.test(path)),
  );
  if (idle.length) result.assumptions.push({ kind: "not-deployed", paths: idle });
  return result;
}
