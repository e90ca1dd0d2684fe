import { sourcesOf } from "../../model/argocd/application.ts";
import { type Automation, hasSyncOption } from "../../model/argocd/options.ts";
import { equal, type Json } from "../../model/json.ts";
import type { SyncContext } from "./context.ts";
import { isOutsideGeneratePaths } from "./generate-paths.ts";
import type { Comparison, Idle } from "./trace.ts";

/** What Argo CD remembers of an Application's last operation. */
export interface LastSync {
  /** Argo CD starts a new automated sync only if `revisions` or `sources` differ from the last one's. */
  revisions: Json;
  sources: Json;
  succeeded: boolean;
  namespaceMetadata: Json | undefined;
}

/** `commit` names the state of the target branch. */
export function lastSyncOf(
  { application, render }: Pick<SyncContext, "application" | "render">,
  commit: string,
  succeeded: boolean,
): LastSync {
  const revisions = render.sources.map(({ follows, revision }) => (follows === "merge" ? commit : revision));
  const namespaceMetadata = application.spec.syncPolicy?.managedNamespaceMetadata;
  const plain = JSON.parse(JSON.stringify({ revisions, sources: sourcesOf(application) }));
  return { ...plain, succeeded, namespaceMetadata };
}

/** As `alreadyAttemptedSync` in Argo CD's `controller/appcontroller.go`. */
export function isAttempted(context: SyncContext, last: LastSync, next: LastSync, changedFiles: string[]): boolean {
  const { application, settings } = context;
  const overlooksCommit =
    !settings.behaviour.syncsBeyondGeneratePaths &&
    isOutsideGeneratePaths(application, settings.behaviour, changedFiles);
  return equal(last.sources, next.sources) && (overlooksCommit || equal(last.revisions, next.revisions));
}

export function isOutOfSync({ application }: SyncContext, comparison: Comparison, last: LastSync | undefined): boolean {
  const metadata = application.spec.syncPolicy?.managedNamespaceMetadata;
  const hasNewMetadata =
    metadata && last && hasSyncOption(application, "CreateNamespace=true") && !equal(metadata, last.namespaceMetadata);
  return comparison.outOfSync || Boolean(hasNewMetadata);
}

/** As `autoSync` in Argo CD's `controller/appcontroller.go`, for an Application that is out of sync. */
export function autoSync(
  automation: Automation,
  { resources }: Comparison,
  attempted: LastSync | undefined,
): "full" | "selective" | Idle {
  if (!automation.prune && resources.every(({ status, target }) => status === "synced" || !target))
    return { why: "only-prunes" };
  if (attempted && !(attempted.succeeded && automation.selfHeal)) return { why: "already-attempted" };
  if (automation.prune && !automation.allowEmpty && resources.every(({ target }) => !target)) {
    return { why: "refused", obstacles: [{ type: "empty", certainty: "certain" }] };
  }
  return attempted ? "selective" : "full";
}
