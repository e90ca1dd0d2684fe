import { at } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { namespaceRef } from "../state/facts.ts";
import { cloudDataOf } from "./cloud-data.ts";
import type { Operator } from "./operator.ts";

const POLICY = "services.k8s.aws/deletion-policy";

const resources: Kind = {
  groupKind: "*.services.k8s.aws/*",
  destroys({ object, ref }, cluster) {
    const namespace = cluster.get(namespaceRef(ref.namespace))?.stored.object;
    const policy =
      at(object, "metadata", "annotations", POLICY) ??
      at(namespace, "metadata", "annotations", `${ref.group}/deletion-policy`);
    return policy === "retain" ? undefined : cloudDataOf(ref);
  },
  keptBy: `the annotation \`${POLICY}: retain\``,
};

export const ack: Operator = { name: "AWS Controllers for Kubernetes", kinds: [resources] };
