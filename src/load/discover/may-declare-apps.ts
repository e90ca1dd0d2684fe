import { sourcesOf } from "../../model/argocd/application.ts";
import { type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { globBase, joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { FoundApplication } from "./found.ts";
import type { Scan } from "./scan/scan.ts";

/** Whether rendering it could give Applications or settings. Nothing else is rendered during discovery. */
export function mayDeclareApplications({ object, reads }: FoundApplication, scan: Scan, repos: Repos): boolean {
  if ([reads.paths, reads.pinned].some((paths) => paths.some((path) => scan.declaring.has(path)))) return true;
  const isForArgo = object.spec.destination.namespace === (object.metadata.namespace ?? "argocd");
  return sourcesOf(object).some(({ repoURL, targetRevision, chart, helm }) => {
    if (helm && /kind\\?"?: ?\\?"?(Application|AppProject)/.test(JSON.stringify(helm))) return true;
    if (chart) return /argocd-apps|apps?-of-apps/.test(chart) || (isForArgo && !/^argo-?cd/.test(chart));
    return isForArgo && !repos.repositories.moves(repoURL, targetRevision);
  });
}

/** The folders of this repository that a set's Applications could read, going by its template. */
export function foldersReachedBy(set: JsonObject, { repositories }: Repos): string[] {
  const spec = objectAt(set, "spec", "template", "spec");
  const sources = [objectAt(spec, "source"), ...listAt(spec, "sources")].filter((source) => {
    const [url = "", revision = ""] = [stringAt(source, "repoURL"), stringAt(source, "targetRevision")];
    // A preview of a pull request's own branch is not deployed by a merge.
    if (/head_(short_)?sha/.test(revision) || stringAt(source, "chart")) return false;
    return (
      url.includes("{{") ||
      (revision.includes("{{") ? repositories.isOwn(url) : Boolean(url) && repositories.moves(url, revision))
    );
  });
  return sources.map((source) => {
    const path = stringAt(source, "path") ?? "";
    return joinPath(path.includes("{{") ? globBase(path) : path);
  });
}
