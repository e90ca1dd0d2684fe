import { allNamed } from "../../review/words.ts";
import { obstacles, type Rule } from "../rule.ts";

export const deletionHookBlocked: Rule = {
  id: "deletion-hook-blocked",
  severity: "error",
  summary: "An Application's deletion hooks cannot be rendered",
  reason:
    "PreDelete and PostDelete hooks are rendered from Git at the moment of deletion. If that fails, the deletion never ends.",
  fix: "Remove the Application first, and its files in a later change.",
  *check(review) {
    if (review.merge.operation?.trigger !== "deletion" || !obstacles(review, "render").length) return;
    const hooks = review.merge.operation.steps.at(-1)?.tasks.map(({ manifest }) => manifest) ?? [];
    yield {
      resource: hooks[0],
      title: "The Application cannot be deleted",
      message: `Argo CD must render it once more to run ${allNamed(hooks)}, and this change removes what it renders from. It stays Terminating.`,
    };
  },
};
