import { repositoryId } from "../../io/git/url.ts";
import type { LiveFacts } from "../../model/argocd/live.ts";
import { graceOf, isRunning } from "../../model/argocd/stuck.ts";
import type { JsonObject } from "../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../model/json.ts";
import { keyOf } from "../../util/hash.ts";
import { repositoriesOf } from "../discover/external-roots.ts";
import type { KnownInstance } from "../open/request.ts";
import { isSyncedByAnyCommit } from "../select/out-of-sync.ts";

function factsOf(application: JsonObject, stuckMs: number): unknown {
  const status = objectAt(application, "status");
  const { phase = "", startedAt } = objectAt(status, "operationState");
  const waitedMs = isRunning({ phase: String(phase) }) ? Date.now() - Date.parse(String(startedAt)) : 0;
  return [
    at(application, "metadata", "name"),
    application.spec,
    at(status, "sync", "status"),
    at(status, "health", "status"),
    listAt(status, "summary", "images").toSorted(),
    [phase, startedAt],
    // Time alone makes a running sync a stuck one.
    [graceOf(stuckMs), stuckMs].map((limit) => waitedMs >= limit),
  ];
}

/**
 * A digest of the live state of the Applications that were read, and of any that has drifted so that every commit syncs
 * it.
 */
export function liveFactsOf(
  known: readonly KnownInstance[],
  scope: Omit<LiveFacts, "digest">,
  stuckMs: number,
): LiveFacts {
  const names = new Set(scope.names);
  const matters = (application: JsonObject): boolean =>
    (names.has(stringAt(application, "metadata", "name") ?? "") || isSyncedByAnyCommit(application)) &&
    repositoriesOf(application).some((url) => scope.repositoryIds.includes(repositoryId(url)));
  const facts = known.map(({ instance, applications }) => [
    instance,
    applications
      .filter(matters)
      .map((application) => keyOf(factsOf(application, stuckMs)))
      .sort(),
  ]);
  return { ...scope, digest: keyOf(facts) };
}
