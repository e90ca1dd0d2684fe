import { posix } from "node:path";
import type { Application } from "../../model/argocd/application.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { matchesGlob } from "../../model/argocd/glob.ts";

export const GENERATE_PATHS = "argocd.argoproj.io/manifest-generate-paths";

/**
 * Whether `manifest-generate-paths` tells Argo CD that a commit does not concern the Application.
 * As `AppFilesHaveChanged` in Argo CD's `util/app/path/path.go`.
 */
export function isOutsideGeneratePaths(application: Application, changedFiles: string[]): boolean {
  const items = (application.metadata.annotations[GENERATE_PATHS] ?? "").split(";").filter(Boolean);
  const patterns = items.flatMap((item) =>
    item.startsWith("/")
      ? posix.join(item)
      : sourcesOf(application).map(({ path }) => posix.join("/", path ?? "", item)),
  );
  const covers = (pattern: string, file: string): boolean =>
    `${file}/`.startsWith(posix.join(pattern, "/")) || matchesGlob(pattern, file, true);
  return items.length > 0 && !patterns.some((pattern) => changedFiles.some((file) => covers(pattern, `/${file}`)));
}
