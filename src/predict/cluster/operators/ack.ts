import { at, listAt, stringAt } from "../../../model/json.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import type { Kind } from "../kinds/kind.ts";
import type { ClusterState } from "../state/cluster.ts";
import { namespaceRef } from "../state/facts.ts";
import { cloudDataOf } from "./cloud-data.ts";
import type { Operator } from "./operator.ts";

const POLICY = "services.k8s.aws/deletion-policy";
const READ_ONLY = "services.k8s.aws/read-only";

/** The `--deletion-policy` of a service's controller. Its chart passes that through a variable. */
function controllerPolicy(group: string, cluster: ClusterState): string | undefined {
  const image = `/${group.split(".")[0]}-controller`;
  const container = cluster
    .ofKind("apps/Deployment")
    .flatMap(({ stored }) => (stored.content.mentions(image) ? listAt(podSpecOf(stored.object), "containers") : []))
    .find((one) => stringAt(one, "image")?.includes(image));
  const [, variable, literal] =
    /--deletion-policy[= ](?:\$\((\w+)\)|(\w+))/.exec(listAt(container, "args").join(" ")) ?? [];
  return (
    literal ??
    stringAt(
      listAt(container, "env").find((one) => variable && at(one, "name") === variable),
      "value",
    )
  );
}

const resources: Kind = {
  groupKind: "*.services.k8s.aws/*",
  destroys({ object, ref }, cluster) {
    if (stringAt(object, "metadata", "annotations", READ_ONLY)?.toLowerCase() === "true") return undefined;
    const namespace = cluster.get(namespaceRef(ref.namespace))?.stored.object;
    const policy =
      at(object, "metadata", "annotations", POLICY) ??
      at(namespace, "metadata", "annotations", `${ref.group}/deletion-policy`) ??
      controllerPolicy(ref.group, cluster);
    return policy === "retain" ? undefined : cloudDataOf(ref);
  },
  keptBy: `the annotation \`${POLICY}: retain\``,
};

export const ack: Operator = { name: "AWS Controllers for Kubernetes", kinds: [resources] };
