import type { Application } from "../../model/argocd/application.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique } from "../../util/group.ts";
import { joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { inlineValues } from "../render/helm/values.ts";
import type { Reads } from "../render/reads.ts";
import { isGitSource } from "../render/sources.ts";
import type { DiscoveryContext } from "./context.ts";
import type { FoundApplication } from "./found.ts";
import type { ReadScope } from "./read-scope.ts";
import { ANYWHERE, NOWHERE, readScopeOfTexts } from "./read-scope.ts";
import type { Scan } from "./scan/scan.ts";

const CHART_OF_APPLICATIONS = /argocd-apps|apps?-of-apps/;
const ROOT_NAME = /(^|-)(root|bootstrap|apps)($|-)/;

/** Only the output shows what patches and generators make of Argo CD's settings. A chart's values are read as they are. */
export function buildsSettings({ reads }: FoundApplication, { namingSettings }: Scan): boolean {
  const isBuilt = reads.types.some(({ type }) => type === "kustomize" || type === "plugin");
  return isBuilt && reads.paths.some((path) => namingSettings.has(path));
}

/** Whether rendering it could give Applications. */
export function mayDeclareApplications({ object, reads }: FoundApplication, scan: Scan, repos: Repos): boolean {
  if ([reads.paths, reads.pinned].some((paths) => paths.some((path) => scan.declaring.has(path)))) return true;
  const { namespace } = object.spec.destination;
  const isForArgo = namespace === (object.metadata.namespace ?? "argocd");
  // A plugin can make Applications from files in any format.
  const usesPlugin = reads.types.some(({ type }) => type === "plugin");
  if (usesPlugin && (isForArgo || ROOT_NAME.test(object.metadata.name))) return true;
  return sourcesOf(object).some((source) => {
    if (holdsApplications(source)) return true;
    if (source.chart) return isForArgo && !/^argo-?cd/.test(source.chart);
    return isForArgo && !repos.repositories.moves(source.repoURL, source.targetRevision);
  });
}

function holdsApplications({ chart = "", helm }: Source): boolean {
  return (
    CHART_OF_APPLICATIONS.test(chart) || /kind\\?"?: ?\\?"?(Application|AppProject)/.test(JSON.stringify(helm ?? ""))
  );
}

/** What the children of an Application or a root could read, when it does not render, or renders only in part. */
export async function readScopeOfParent(
  application: Application,
  reads: Reads,
  render: Render,
  { scan, repos }: DiscoveryContext,
): Promise<ReadScope> {
  const isOtherChart = (cause: UncheckedCause): boolean =>
    cause.kind === "left-out" && cause.part.endsWith("chart") && !CHART_OF_APPLICATIONS.test(cause.name);
  if (render.status === "rendered" && render.partial?.every(isOtherChart)) return NOWHERE;
  const sources = sourcesOf(application);
  const isElsewhere = (source: Source): boolean =>
    isGitSource(source) && !repos.repositories.moves(source.repoURL, source.targetRevision);
  if (sources.some(isElsewhere) || reads.types.some(({ type }) => type === "plugin")) return ANYWHERE;
  const files = unique(reads.paths.flatMap((path) => scan.files.files(path)));
  const declaring = files.filter((file) => scan.declaring.has(file));
  if (!declaring.length && !sources.some(holdsApplications)) return NOWHERE;
  // A chart of Applications takes their paths from its values, so all its files are searched.
  const telling = sources.some(holdsApplications) ? files : declaring;
  const texts = await Promise.all(telling.map((file) => scan.files.text(file).catch(() => "")));
  return readScopeOfTexts([...texts, ...sources.map((source) => inlineValues({ source }).replaceAll('":', ":"))]);
}

/** What the Applications that these files declare could read, and their children in turn. A listed root is known already. */
export async function readScopeThroughParents(paths: string[], { scan, repos }: DiscoveryContext): Promise<ReadScope> {
  const listed = new Set(repos.config.roots.map(({ path }) => joinPath(path)));
  const places = new Set(paths);
  const texts: string[] = [];
  for (const place of places) {
    const declaring = scan.files.files(place).filter((file) => scan.declaring.has(file));
    const own = await Promise.all(declaring.map((file) => scan.files.text(file).catch(() => "")));
    texts.push(...own);
    for (const folder of readScopeOfTexts(own).folders) if (folder && !listed.has(folder)) places.add(folder);
  }
  return readScopeOfTexts(texts);
}
