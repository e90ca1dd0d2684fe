import { applicationSchema } from "../../model/argocd/application.ts";
import { automationOf } from "../../model/argocd/options.ts";
import { stringAt } from "../../model/json.ts";
import type { KnownInstance } from "../open/request.ts";
import type { Candidate } from "./candidate.ts";

/** An automated Application that has drifted is synced by any new commit, even one that does not touch it. */
export function syncedByAnyCommit(candidates: Candidate[], known: readonly KnownInstance[] = []): Candidate[] {
  const names = new Set<string>();
  for (const application of known.flatMap(({ applications }) => applications)) {
    if (stringAt(application, "status", "sync", "status") !== "OutOfSync") continue;
    const live = applicationSchema.safeParse(application).data;
    const looksAtEveryCommit = !live?.metadata.annotations["argocd.argoproj.io/manifest-generate-paths"];
    if (live && automationOf(live)?.selfHeal === false && looksAtEveryCommit) {
      names.add(live.metadata.name).add(`${live.metadata.namespace}/${live.metadata.name}`);
    }
  }
  return candidates.filter(
    ({ input, found }) => input.selection === "untouched" && names.has(input.name) && found.head?.reads.paths.length,
  );
}
