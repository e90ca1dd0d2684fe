import { code } from "../../../model/prose.ts";
import { successorOf } from "../../analysis/renaming.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";

const ACCEPT = "If the deletion is meant, accept the finding.";

export const applicationDeleted: Rule = {
  id: "application-deleted",
  severity: "error",
  traits: ["destroys-data"],
  dependsOnPolicy: true,
  summary: "An Application is deleted with its resources",
  reason:
    "With the resources finalizer, deleting an Application deletes what it deployed, whatever `prune` says. An ApplicationSet adds that finalizer, and a renamed Application is a deleted one.",
  fix: `To keep the resources, first remove the finalizer \`resources-finalizer.argocd.argoproj.io\` in a change of its own. ${ACCEPT}`,
  *check(context) {
    const { merge, input, version, circle } = context;
    if (merge.operation?.trigger !== "deletion") return;
    const tasks = merge.operation.steps.flatMap((step) => step.tasks).filter(({ prune, hook }) => prune && !hook);
    const deleted = [...merge.effects.filter(({ action, listed }) => action === "delete" && listed), ...tasks].map(
      ({ manifest }) => manifest,
    );
    if (deleted.every((manifest) => manifest.is("argoproj.io/Application"))) return;
    const data = deleted.filter(merge.lossOf);
    const { set, object } = merge.operation.version;
    const newName = successorOf(circle, input)?.name;
    const actor = set ? `ApplicationSet ${code(set.name)}` : "This change";
    const what = newName
      ? `${actor} renames ${code(input.name)} to ${code(newName)}. Argo CD deletes the old Application`
      : `${actor} ${set ? "no longer generates" : "removes"} ${code(input.name)}`;
    const isRetired = circle.instance?.isRetired;
    const unless = isRetired
      ? " Git holds nothing more for its Argo CD, so that happens only if someone removes it there."
      : "";
    yield {
      severity: isRetired ? "warning" : "error",
      resource: {
        ref: {
          group: "argoproj.io",
          kind: "Application",
          namespace: object.metadata.namespace ?? "",
          name: object.metadata.name,
        },
        origin: version.origin,
      },
      title: newName
        ? "Renaming an Application deletes its resources"
        : `Application ${code(input.name)} is deleted with its resources`,
      message: `${what}, and its finalizer deletes ${allNamed(deleted)}.${data.length ? ` The data in ${allNamed(data)} is lost.` : ""}${unless}`,
      fix:
        set &&
        `${ACCEPT} Otherwise keep what generates it. To hand its resources to another Application, first merge and sync \`argocd.argoproj.io/sync-options: Delete=false\` on them.`,
      cause: newName ? "renamed" : "removed",
    };
  },
};
