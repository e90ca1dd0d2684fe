import { stringAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const elasticsearch: Kind = {
  groupKind: "elasticsearch.k8s.elastic.co/Elasticsearch",
  createsMore: true,
  creates: (manifest) => [
    ...product(manifest, "Secret", [`${OWN_NAME}-es-elastic-user`]),
    ...product(manifest, "Service", [`${OWN_NAME}-es-http`]),
  ],
  destroys: ({ object }) =>
    stringAt(object, "spec", "volumeClaimDeletePolicy") === "DeleteOnScaledownOnly"
      ? undefined
      : "its volumes and every index in them",
  keptBy: "`spec.volumeClaimDeletePolicy: DeleteOnScaledownOnly`",
};

export const elastic: Operator = { name: "Elastic Cloud on Kubernetes", kinds: [elasticsearch] };
