import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
export const schemaMismatch: Rule = {
  id: "schema-mismatch",
  severity: "warning",
  summary: "A custom resource whose CRD is not in Git does not fit the catalogue's schema",
  reason:
    "The API server refuses a wrong type or value, and drops an unknown field. The cluster may run another release than the catalogue has, so this only warns.",
  fix: "Correct the field. If your release of the operator takes it, put that CRD under `clusterManifests`.",
  explain(problem) {
    if (problem.kind !== "schema-mismatch") return undefined;
    const { resource: ref, location, field, detail, suggestion } = problem;
    const outcome = suggestion ? `Did you mean ${code(suggestion)}?` : "If the cluster's CRD agrees, the sync fails.";
    return {
      resource: { ref, origin: location },
      field,
      title: `${named({ ref })} does not fit its schema`,
      message: `By the catalogue's schema, ${code(field)} ${detail}. ${outcome}`,
    };
  },
};
