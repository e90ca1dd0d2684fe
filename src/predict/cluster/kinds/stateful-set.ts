import type { JsonObject } from "../../../model/json.ts";
import { listAt, numberAt, stringAt } from "../../../model/json.ts";
import { plural } from "../../../model/prose.ts";
import { STATEFUL_SET } from "../api/kind-names.ts";
import type { Kind } from "./kind.ts";
import { namedLinks, oftenBeyondGit } from "./link.ts";
import { podWaits, startsNewPods } from "./workload.ts";

const MUTABLE = [
  "replicas",
  "ordinals",
  "template",
  "updateStrategy",
  "revisionHistoryLimit",
  "persistentVolumeClaimRetentionPolicy",
  "minReadySeconds",
];

function deletesClaims(object: JsonObject, when: "whenDeleted" | "whenScaled"): boolean {
  const policy = stringAt(object, "spec", "persistentVolumeClaimRetentionPolicy", when);
  return policy === "Delete" && listAt(object, "spec", "volumeClaimTemplates").length > 0;
}

/** A pod's claims go when its ordinal falls outside the range, at either end. */
function claimsShed(live: JsonObject, next: JsonObject): string | undefined {
  const range = (object: JsonObject): [start: number, end: number] => {
    const start = numberAt(object, "spec", "ordinals", "start") ?? 0;
    return [start, start + (numberAt(object, "spec", "replicas") ?? 1)];
  };
  const [[oldStart, oldEnd], [start, end]] = [range(live), range(next)];
  const gone = oldEnd - oldStart - Math.max(Math.min(oldEnd, end) - Math.max(oldStart, start), 0);
  return gone > 0 && deletesClaims(next, "whenScaled") ? `the claims of ${plural(gone, "pod")}` : undefined;
}

export const statefulSet: Kind = {
  groupKind: STATEFUL_SET,
  immutable: () => [{ within: "spec", except: MUTABLE }],
  startsPods: true,
  // Many have no such Service, and need none.
  links: (manifest) => oftenBeyondGit(namedLinks(manifest, "spec.serviceName", "/Service")),

  waits: podWaits,
  restartsOn: startsNewPods,

  destroys: ({ object }) =>
    deletesClaims(object, "whenDeleted") ? "the claims of its pods and their data" : undefined,
  keptBy: "`persistentVolumeClaimRetentionPolicy.whenDeleted: Retain`",
  sheds: claimsShed,
};
