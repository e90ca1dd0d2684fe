import type { Json } from "../../../model/json.ts";
import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { cloudDataOf } from "./cloud-data.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

function deletesExternalResource(spec: Json | undefined): boolean {
  const policies = at(spec, "managementPolicies") ? listAt(spec, "managementPolicies") : ["*"];
  // A list of actions outranks `deletionPolicy`, which counts only beside the default `*`.
  return policies.includes("*") ? at(spec, "deletionPolicy") !== "Orphan" : policies.includes("Delete");
}

function managedResources(groups: string): Kind {
  return {
    groupKind: `*.${groups}/*`,
    destroys: ({ object, ref }) => (deletesExternalResource(object.spec) ? cloudDataOf(ref) : undefined),
    keptBy: "`spec.deletionPolicy: Orphan`, or `spec.managementPolicies` without `Delete`",
  };
}

const definition: Kind = {
  ...clusterScopedKind("apiextensions.crossplane.io/CompositeResourceDefinition"),
  defines: ({ object }) =>
    ["names", "claimNames"].map(
      (names) => `${stringAt(object, "spec", "group")}/${stringAt(object, "spec", names, "kind")}`,
    ),
  destroys: () => "every composite resource of its kind, and what those manage",
};

export const crossplane: Operator = {
  name: "Crossplane",
  kinds: [
    clusterScopedKind("pkg.crossplane.io/Provider"),
    definition,
    managedResources("crossplane.io"),
    managedResources("upbound.io"),
  ],
};
