import { applicationSchema } from "../../model/argocd/application.ts";
import { automationOf } from "../../model/argocd/options.ts";
import { isRunning } from "../../model/argocd/stuck.ts";
import type { JsonObject } from "../../model/json.ts";
import { stringAt } from "../../model/json.ts";
import { refOf } from "../../model/kube/ref.ts";
import type { KnownInstance } from "../open/request.ts";
import type { Candidate } from "./candidate.ts";

/** An automated Application that has drifted is synced by any new commit, even one that does not touch it. */
export function isSyncedByAnyCommit(application: JsonObject): boolean {
  const phase = stringAt(application, "status", "operationState", "phase") ?? "";
  // While a sync runs, being out of sync is no drift.
  if (stringAt(application, "status", "sync", "status") !== "OutOfSync" || isRunning({ phase })) return false;
  const live = applicationSchema.safeParse(application).data;
  const looksAtEveryCommit = !live?.metadata.annotations["argocd.argoproj.io/manifest-generate-paths"];
  return live !== undefined && automationOf(live)?.selfHeal === false && looksAtEveryCommit;
}

export function syncedByAnyCommit(candidates: Candidate[], known: readonly KnownInstance[] = []): Candidate[] {
  const drifted = known.flatMap(({ applications }) => applications.filter(isSyncedByAnyCommit)).map(refOf);
  const names = new Set(drifted.flatMap(({ name, namespace }) => [name, `${namespace}/${name}`]));
  return candidates.filter(
    ({ input, found }) => input.selection === "untouched" && names.has(input.name) && found.head?.reads.paths.length,
  );
}
