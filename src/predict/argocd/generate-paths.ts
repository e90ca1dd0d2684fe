import { posix } from "node:path";
import type { Application } from "../../model/argocd/application.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Behaviour } from "../../model/argocd/behaviour.ts";
import { matchesGlob } from "../../model/argocd/glob.ts";

export const GENERATE_PATHS = "argocd.argoproj.io/manifest-generate-paths";

/** The entries of the annotation. */
export function generatePathsOf(application: Application, behaviour: Behaviour): string[] {
  const items = (application.metadata.annotations[GENERATE_PATHS] ?? "").split(";");
  return items.map((item) => (behaviour.trimsGeneratePaths ? item.trim() : item)).filter(Boolean);
}

/** As `AppFilesHaveChanged` in Argo CD's `util/app/path/path.go`. */
export function coversAny(items: string[], application: Application, changedFiles: string[]): boolean {
  const patterns = items.flatMap((item) =>
    item.startsWith("/")
      ? posix.join(item)
      : sourcesOf(application).map(({ path }) => posix.join("/", path ?? "", item)),
  );
  const covers = (pattern: string, file: string): boolean =>
    `${file}/`.startsWith(posix.join(pattern, "/")) || matchesGlob(pattern, file, true);
  return patterns.some((pattern) => changedFiles.some((file) => covers(pattern, `/${file}`)));
}

/** Whether `manifest-generate-paths` tells Argo CD that a commit does not concern the Application. */
export function isOutsideGeneratePaths(
  application: Application,
  behaviour: Behaviour,
  changedFiles: string[],
): boolean {
  const items = generatePathsOf(application, behaviour);
  return items.length > 0 && !coversAny(items, application, changedFiles);
}
