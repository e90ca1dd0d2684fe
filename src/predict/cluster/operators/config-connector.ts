import { at } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { cloudDataOf } from "./cloud-data.ts";
import type { Operator } from "./operator.ts";

const POLICY = "cnrm.cloud.google.com/deletion-policy";

const resources: Kind = {
  groupKind: "*.cnrm.cloud.google.com/*",
  destroys: ({ object, ref }) =>
    at(object, "metadata", "annotations", POLICY) === "abandon" ? undefined : cloudDataOf(ref),
  keptBy: `the annotation \`${POLICY}: abandon\``,
};

export const configConnector: Operator = { name: "Config Connector", kinds: [resources] };
