import { at } from "../../../model/json.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const CONFIGURATION = "acid.zalan.do/OperatorConfiguration";

const postgresql: Kind = {
  groupKind: "acid.zalan.do/postgresql",
  createsMore: true,
  creates: (manifest) => [OWN_NAME, `${OWN_NAME}-repl`].flatMap((name) => product(manifest, "Service", [name])),
  reads: () => [kindPlace(CONFIGURATION)],
  destroys(_cluster, state) {
    const configurations = state.ofKind(CONFIGURATION);
    const keepsClaims = configurations.some(
      ({ stored }) =>
        at(stored.object, "configuration", "kubernetes", "enable_persistent_volume_claim_deletion") === false,
    );
    return keepsClaims ? undefined : "its volumes and every database in them";
  },
};

export const zalandoPostgres: Operator = { name: "Zalando's Postgres operator", kinds: [postgresql] };
