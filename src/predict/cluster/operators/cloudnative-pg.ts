import { stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import { type Link, namedLinks } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const SECRETS = ["app", "superuser", "ca", "server", "replication"];
const SERVICES = ["rw", "ro", "r"];

const cluster: Kind = {
  groupKind: "postgresql.cnpg.io/Cluster",
  creates: (manifest) => [
    ...SECRETS.flatMap((ending) => product(manifest, "Secret", [`${OWN_NAME}-${ending}`])),
    ...SERVICES.flatMap((ending) => product(manifest, "Service", [`${OWN_NAME}-${ending}`])),
    ...product(manifest, "ServiceAccount", [OWN_NAME]),
  ],
  // It owns its claims, so they go with it.
  destroys: () => "its volumes and every database in them",
};

const links = (manifest: Manifest): Link[] => namedLinks(manifest, "spec.cluster.name", cluster.groupKind);

const database: Kind = {
  links,
  groupKind: "postgresql.cnpg.io/Database",
  destroys: ({ object }) =>
    stringAt(object, "spec", "databaseReclaimPolicy") === "delete" ? "the database" : undefined,
  keptBy: "`spec.databaseReclaimPolicy: retain`",
};

export const cloudNativePg: Operator = {
  name: "CloudNativePG",
  kinds: [
    cluster,
    database,
    { groupKind: "postgresql.cnpg.io/ScheduledBackup", links },
    { groupKind: "postgresql.cnpg.io/Pooler", links, createsMore: true },
  ],
};
