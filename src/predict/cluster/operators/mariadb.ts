import { at, stringAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const server: Kind = {
  groupKind: "k8s.mariadb.com/MariaDB",
  createsMore: true,
  creates: (manifest) => product(manifest, "Service", [OWN_NAME]),
  // Its claims are a StatefulSet's, which Kubernetes keeps by default.
  destroys({ object }) {
    const storage = at(object, "spec", "storage");
    const losesClaims =
      at(storage, "ephemeral") === true || at(storage, "pvcRetentionPolicy", "whenDeleted") === "Delete";
    return losesClaims ? "its volumes and every database in them" : undefined;
  },
  keepsClaimsByDefault: ({ object }) => !at(object, "spec", "storage", "pvcRetentionPolicy", "whenDeleted"),
  keptBy: "`spec.storage.pvcRetentionPolicy.whenDeleted: Retain`",
};

const database: Kind = {
  groupKind: "k8s.mariadb.com/Database",
  destroys: ({ object }) =>
    stringAt(object, "spec", "cleanupPolicy") === "Skip" ? undefined : "the database and its tables",
  keptBy: "`spec.cleanupPolicy: Skip`",
};

export const mariaDb: Operator = { name: "MariaDB operator", kinds: [server, database] };
