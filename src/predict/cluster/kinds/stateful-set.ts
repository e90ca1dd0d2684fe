import { at, stringAt } from "../../../model/json.ts";
import { STATEFUL_SET } from "../api/kind-names.ts";
import { DNS_LABEL } from "../validation/names.ts";
import { invalid } from "../validation/violation.ts";
import { checkWorkload } from "../validation/workload.ts";
import type { Kind } from "./kind.ts";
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

export const statefulSet: Kind = {
  groupKind: STATEFUL_SET,
  nameFormat: DNS_LABEL,
  *validate(object) {
    yield* checkWorkload(object);
    const strategy = at(object, "spec", "updateStrategy");
    if (at(strategy, "rollingUpdate") && stringAt(strategy, "type") === "OnDelete") {
      yield invalid(["spec", "updateStrategy", "rollingUpdate"], "may not be set when the strategy is `OnDelete`");
    }
  },
  immutable: () => [{ within: "spec", except: MUTABLE }],
  startsPods: true,

  waits: podWaits,
  restartsOn: startsNewPods,
};
