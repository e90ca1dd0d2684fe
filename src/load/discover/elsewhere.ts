import { attempt } from "../../io/errors.ts";
import { withoutPassword } from "../../io/git/url.ts";
import { type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { code } from "../../model/prose.ts";
import type { Memo } from "../../util/memo.ts";
import { isWithin, joinPath } from "../../util/paths.ts";
import type { KnownInstance } from "../request.ts";
import type { Session } from "../session.ts";
import { candidateRoots, type Root } from "./roots.ts";
import { type Facts, type Scan, scan } from "./scan.ts";

export interface Elsewhere {
  roots: Root[];
  scans: Scan[];
  /** The places that could not be read, and why. */
  unread: { what: string; reason: string; isConfigured: boolean }[];
}

/** The roots in the default branch, when that is not the target, and in the repositories that configuration names. */
export async function rootsElsewhere(session: Session, facts: Memo<Promise<Facts | undefined>>): Promise<Elsewhere> {
  const { config, subject, repositories } = session;
  const defaultBranch = { url: subject.url, revision: subject.defaultBranch, path: "" };
  const result: Elsewhere = { roots: [], scans: [], unread: [] };
  for (const place of [
    ...(subject.defaultBranch === subject.targetBranch ? [] : [defaultBranch]),
    ...config.repositories,
  ]) {
    const tree = await attempt(repositories.open(place.url, place.revision, "base"));
    if (tree instanceof Error) {
      const what = `${code(withoutPassword(place.url))} at ${code(place.revision)}`;
      result.unread.push({ what, reason: tree.message, isConfigured: place !== defaultBranch });
      continue;
    }
    const scanned = await scan(tree.files, place === defaultBranch ? config.ignore : [], facts);
    const elsewhere = { repoURL: place.url, targetRevision: place.revision };
    const roots = await candidateRoots(scanned, elsewhere, session, place === defaultBranch);
    result.roots.push(
      ...roots.filter(({ file }) => isWithin(file, joinPath(place.path))).map((root) => ({ ...root, elsewhere })),
    );
    result.scans.push(scanned);
  }
  return result;
}

/** A root for each of Argo CD's own Applications that uses this repository and that Git does not declare. */
export function liveRoots(
  known: readonly KnownInstance[],
  isDeclared: (name: string, instance: string) => boolean,
  session: Session,
): Root[] {
  const typed = (kind: string, object: JsonObject): JsonObject => ({
    ...object,
    apiVersion: "argoproj.io/v1alpha1",
    kind,
    status: undefined,
  });
  const usesThis = (application: JsonObject): boolean => {
    const spec = objectAt(application, "spec");
    const sources = [spec.source, ...listAt(spec, "sources"), objectAt(spec, "sourceHydrator", "drySource")];
    return sources.some((source) => session.repositories.isOwn(stringAt(source, "repoURL") ?? "\0"));
  };
  return known.flatMap(({ instance, applications, projects }) => {
    const root = (name: string, objects: JsonObject[]): Root => ({
      id: `live ${instance} ${name}`,
      file: "",
      instance,
      content: { type: "objects", objects },
      elsewhere: "live",
    });
    const named = applications
      .filter(usesThis)
      .map((object) => ({ name: stringAt(object, "metadata", "name") ?? "", object }));
    const undeclared = named
      .filter(({ name }) => !isDeclared(name, instance))
      .map(({ name, object }) => root(name, [typed("Application", object)]));
    return [
      ...undeclared,
      root(
        "",
        projects.map((project) => typed("AppProject", project)),
      ),
    ];
  });
}
