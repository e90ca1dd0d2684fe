import { isDeepStrictEqual } from "node:util";
import { sourcesOf } from "../../../model/argocd/application.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { allNamed } from "../../analysis/words.ts";

/** The name of a new Application that deploys the same sources to the same place. */
function newNameOf({ catalog, input, application }: RuleContext): string | undefined {
  return catalog.inputs.applications.find(
    ({ instance, base, head }) =>
      head &&
      !base &&
      instance === input.instance &&
      isDeepStrictEqual(head.object.spec.destination, application.spec.destination) &&
      isDeepStrictEqual(sourcesOf(head.object), sourcesOf(application)),
  )?.name;
}

export const applicationDeleted: Rule = {
  id: "application-deleted",
  severity: "error",
  dependsOnPolicy: true,
  summary: "An Application is deleted with its resources",
  reason:
    "With the resources finalizer, deleting an Application deletes what it deployed, whatever `prune` says. An ApplicationSet adds that finalizer, and a renamed Application is a deleted one.",
  fix: "To keep the resources, first remove the finalizer in a change of its own. If the deletion is meant, accept the finding.",
  *check(context) {
    const { merge, input, version } = context;
    if (merge.operation?.trigger !== "deletion") return;
    const tasks = merge.operation.steps.flatMap((step) => step.tasks).filter(({ prune, hook }) => prune && !hook);
    const deleted = [...merge.effects.filter(({ action, listed }) => action === "delete" && listed), ...tasks].map(
      ({ manifest }) => manifest,
    );
    if (deleted.every((manifest) => manifest.is("argoproj.io/Application"))) return;
    const data = deleted.filter(merge.lossOf);
    const { set, object } = merge.operation.version;
    const newName = newNameOf(context);
    const actor = set ? `ApplicationSet ${code(set.name)}` : "This change";
    const what = newName
      ? `${actor} renames ${code(input.name)} to ${code(newName)}. Argo CD deletes the old Application`
      : `${actor} ${set ? "no longer generates" : "removes"} ${code(input.name)}`;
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
      title: newName
        ? "Renaming the Application deletes its resources"
        : "The Application is deleted with its resources",
      message: `${what}, and its finalizer deletes ${allNamed(deleted)}.${data.length ? ` The data in ${allNamed(data)} is lost.` : ""}`,
      fix:
        set &&
        "To keep the resources, first set `preserveResourcesOnDeletion` on the set, in a change of its own. If the deletion is meant, accept the finding.",
      cause: newName ? `${actor} renames Applications` : input.name,
    };
  },
};
