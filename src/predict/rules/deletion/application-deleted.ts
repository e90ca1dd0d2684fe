import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";

export const applicationDeleted: Rule = {
  id: "application-deleted",
  severity: "error",
  dependsOnPolicy: true,
  summary: "An Application is deleted with its resources",
  reason:
    "With the resources finalizer, deleting an Application deletes what it deployed, whatever `prune` says. An ApplicationSet adds that finalizer, and a renamed Application is a deleted one.",
  fix: "To keep the resources, first remove the finalizer in a change of its own. If the deletion is meant, accept the finding.",
  *check({ merge, input, version }) {
    if (merge.operation?.trigger !== "deletion") return;
    const tasks = merge.operation.steps.flatMap((step) => step.tasks).filter(({ prune, hook }) => prune && !hook);
    const deleted = [...merge.effects.filter(({ action, listed }) => action === "delete" && listed), ...tasks].map(
      ({ manifest }) => manifest,
    );
    if (deleted.every((manifest) => manifest.is("argoproj.io/Application"))) return;
    const data = deleted.filter(merge.lossOf);
    const { set, object } = merge.operation.version;
    yield {
      resource: {
        ref: {
          group: "argoproj.io",
          kind: "Application",
          namespace: object.metadata.namespace ?? "",
          name: object.metadata.name,
        },
        origin: version.origin,
      },
      title: "The Application is deleted with its resources",
      message: `${set ? `ApplicationSet ${code(set.name)} no longer generates` : "This change removes"} ${code(input.name)}, and its finalizer deletes ${allNamed(deleted)}.${data.length ? ` The data in ${allNamed(data)} is lost.` : ""}`,
      fix:
        set &&
        "To keep the resources, first set `preserveResourcesOnDeletion` on the set, in a change of its own. If the deletion is meant, accept the finding.",
      cause: input.name,
    };
  },
};
