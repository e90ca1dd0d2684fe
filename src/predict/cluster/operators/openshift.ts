import { stringAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { linksAt } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

const route: Kind = {
  groupKind: "route.openshift.io/Route",
  links: (manifest) =>
    ["spec.to.name", "spec.alternateBackends.*.name"].flatMap((pattern) =>
      linksAt(manifest, pattern, (name) => ({
        type: "object",
        ref: { group: "", kind: "Service", namespace: manifest.ref.namespace, name: String(name) },
        // A number would be the port of the pods, and not that of the Service.
        port: stringAt(manifest.object, "spec", "port", "targetPort")?.match(/.*\D.*/)?.[0],
      })),
    ),
};

export const openShift: Operator = {
  name: "OpenShift",
  kinds: [route, clusterScopedKind("security.openshift.io/SecurityContextConstraints")],
  caInjectionAnnotation: "service.beta.openshift.io/inject-cabundle",
};
