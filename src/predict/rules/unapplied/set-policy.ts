import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const setPolicy: Rule = {
  id: "set-policy",
  severity: "warning",
  summary: "An ApplicationSet's policy keeps it from applying the change",
  reason:
    "With `create-only` or `create-delete` a set never updates an Application, and with `create-only` or `create-update` it never deletes one. It also leaves alone the fields in its `ignoreApplicationDifferences`.",
  fix: "Edit or delete the Application by hand, or change the set's `applicationsSync` policy.",
  *check({ input: { base, head }, merge, id }) {
    const set = (head ?? base)?.set;
    if (set?.ignoresEdit === "all") {
      yield {
        key: "ignored",
        title: "The Application is not updated",
        message: `ApplicationSet ${code(set.name)} has the changed fields in its \`ignoreApplicationDifferences\`, so the Application keeps their old values.`,
        fix: "Edit the Application in the cluster, or take those fields out of `ignoreApplicationDifferences`.",
      };
      return;
    }
    if (!base || !set || set.policy === "sync" || merge.after.applications.get(id)?.version !== base) return;
    if (head && (set.policy === "create-update" || JSON.stringify(head.object) === JSON.stringify(base.object))) return;
    if (!head && set.policy === "create-delete") return;
    yield {
      severity: head ? "warning" : "note",
      title: `The Application is not ${head ? "updated" : "deleted"}`,
      message: `ApplicationSet ${code(set.name)} has the policy ${code(set.policy)}, so the Application keeps running with its old spec.`,
    };
  },
};
