import { isConstraint, isExactVersion } from "../../io/remote/versions.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { isGitSource } from "../render/sources.ts";
import type { FoundApplication } from "./found.ts";

const KARGO_STAGE = "kargo.akuity.io/authorized-stage";

/**
 * The branch of this repository that an Application follows, where a promoter writes it. Kargo marks the Application.
 * Another promoter shows in a source that reads nothing which the target branch has.
 */
export function promotedBranch(
  { object, reads }: FoundApplication,
  { repositories, subject }: Repos,
): string | undefined {
  const source = sourcesOf(object).find((one) => isGitSource(one) && repositories.isOwn(one.repoURL));
  if (!source || reads.paths.length) return undefined;
  const revision = source.targetRevision ?? "";
  if (KARGO_STAGE in object.metadata.annotations) return revision;
  const isFixed =
    /^[\da-f]{7,64}$/i.test(revision) ||
    isExactVersion(revision) ||
    isConstraint(revision) ||
    subject.checkout.refs.has(`refs/tags/${revision}`);
  if (isFixed || ["", "HEAD", subject.defaultBranch].includes(revision)) return undefined;
  const path = joinPath(source.path ?? "");
  const { files } = subject.trees.head;
  const isRendered = path ? !files.isFolder(path) : reads.types.every(({ type }) => type === "directory");
  return isRendered && (source.path || !source.ref) ? revision : undefined;
}
