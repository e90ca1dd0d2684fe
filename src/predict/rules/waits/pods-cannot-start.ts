import { refKey } from "../../../model/kube/ref.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { waitsOf } from "../../cluster/health.ts";
import { laterNeeds, neededName } from "./reference.ts";

export const podsCannotStart: Rule = {
  id: "pods-cannot-start",
  severity: "warning",
  traits: ["unhealthy"],
  summary: "The sync succeeds, but new pods cannot start",
  reason: "Argo CD does not wait for its last step, so it reports success while the rollout is stuck.",
  fix: "Add the missing object to the Application, or remove the pods' reference to it.",
  *check(context) {
    if (context.merge.operation?.outcome !== "succeeds") return;
    const stuck = context.after
      .trackedBy(context.id)
      .flatMap((live) => waitsOf(context.after, live))
      .flatMap(({ resource, cause, likely }) =>
        cause.type === "reference" && !likely ? [[resource, cause] as const] : [],
      );
    const later = [...laterNeeds(context)].filter(([, { undeclared }]) => !undeclared);
    for (const [resource, cause] of [...stuck, ...later]) {
      yield {
        resource,
        key: refKey(cause.target),
        title: `The new pods of ${named(resource)} cannot start`,
        message: `They need ${neededName(context, cause)}, which is not there after this sync. The sync succeeds all the same, as it does not wait for them.`,
      };
    }
  },
};
