import { isDeletionHook } from "../../../model/argocd/hooks.ts";
import { obstacles, type Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";

export const deletionHookBlocked: Rule = {
  id: "deletion-hook-blocked",
  severity: "warning",
  summary: "An Application's deletion hooks cannot be rendered",
  reason:
    "PreDelete and PostDelete hooks are rendered from Git at the moment of deletion. If Argo CD sees the broken render first it skips them, and otherwise the deletion never ends.",
  fix: "Remove the Application first, and its files in a later change.",
  *check(context) {
    if (context.merge.operation?.trigger !== "deletion" || !obstacles(context, "render").length) return;
    const hooks = context.base.targets.filter(
      ({ annotations }) => isDeletionHook(annotations, "PreDelete") || isDeletionHook(annotations, "PostDelete"),
    );
    yield {
      resource: hooks[0],
      title: "The deletion hooks cannot run",
      message: `This change removes the files that ${allNamed(hooks)} is rendered from. Argo CD either skips it, or leaves the Application Terminating.`,
    };
  },
};
