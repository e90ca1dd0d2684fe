import { stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

const TEMPLATE = "templates.gatekeeper.sh/ConstraintTemplate";
const MUTATORS = ["Assign", "AssignMetadata", "AssignImage", "ModifySet"].map(
  (kind) => `mutations.gatekeeper.sh/${kind}`,
);

/** The kind of constraint for which Gatekeeper makes a CRD from a template. */
function constraintKindOf({ object }: Manifest): string {
  return `constraints.gatekeeper.sh/${stringAt(object, "spec", "crd", "spec", "names", "kind")}`;
}

export function gatekeeperPolicyKinds(cluster: ClusterState): string[] {
  return [...MUTATORS, ...cluster.ofKind(TEMPLATE).map(({ stored }) => constraintKindOf(stored))];
}

export const gatekeeper: Operator = {
  name: "Gatekeeper",
  kinds: [
    { ...clusterScopedKind(TEMPLATE), admits: "webhooks", defines: (template) => [constraintKindOf(template)] },
    ...["constraints.gatekeeper.sh/*", ...MUTATORS].map(
      (kind): Kind => ({ ...clusterScopedKind(kind), admits: "webhooks" }),
    ),
  ],
};
