import type { Json, Path } from "../../../model/json.ts";
import { at, listAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { secretMaker } from "./operator.ts";

const GROUP = "kafka.strimzi.io";

/** Strimzi keeps a claim unless `deleteClaim` is set. Ephemeral storage goes with the pods. */
function losesStorage(storage: Json | undefined): boolean {
  return [storage, ...listAt(storage, "volumes")].some(
    (volume) => at(volume, "deleteClaim") === true || at(volume, "type") === "ephemeral",
  );
}

function withStorage(kind: string, path: Path): Kind {
  return {
    groupKind: `${GROUP}/${kind}`,
    destroys: ({ object }) =>
      losesStorage(at(object, ...path)) ? "its brokers' storage and every message in it" : undefined,
    keepsClaimsByDefault: ({ object }) =>
      [at(object, ...path), ...listAt(object, ...path, "volumes")].some(
        (volume) => at(volume, "type") === "persistent-claim" && at(volume, "deleteClaim") === undefined,
      ),
    keptBy: "`deleteClaim: false` on its storage",
  };
}

const topic: Kind = {
  groupKind: `${GROUP}/KafkaTopic`,
  destroys: ({ object }) =>
    at(object, "metadata", "annotations", "strimzi.io/managed") === "false" ? undefined : "the topic and its messages",
  keptBy: 'the annotation `strimzi.io/managed: "false"`',
};

export const strimzi: Operator = {
  name: "Strimzi",
  kinds: [
    withStorage("Kafka", ["spec", "kafka", "storage"]),
    withStorage("KafkaNodePool", ["spec", "storage"]),
    topic,
    secretMaker(`${GROUP}/KafkaUser`),
  ],
};
