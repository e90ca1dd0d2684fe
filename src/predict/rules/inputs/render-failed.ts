import { code, NO_FIX } from "../../../model/prose.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";

export const renderFailed: Rule = {
  id: "render-failed",
  severity: "error",
  traits: ["no-manifests"],
  summary: "Argo CD cannot render the Application",
  reason:
    "An Application that does not render is stuck at its last deployed state: nothing syncs until it renders again.",
  fix: "Correct the template, value or file that the error names. `syncplan render --app NAME` repeats the error on your machine.",
  *check(context) {
    const { merge, renders } = context;
    if (merge.operation?.trigger === "deletion") return;
    for (const { failure, certainty } of obstacles(context, "render")) {
      if (failure.cause === "revision") continue;
      const [first = "", ...more] = failure.message.trim().split("\n");
      yield {
        severity: SEVERITY_OF[certainty],
        title: certainty === "old" ? "It does not render on the target branch either" : "Argo CD cannot render it",
        message: `Nothing syncs until it renders: ${first}`,
        snippet: more.length ? failure.message : undefined,
        location: failure.location,
        cause: first,
      };
    }
    if (renders.base?.status === "failed" && renders.head?.status === "rendered") {
      const commit = context.input.base?.lastRendered?.commit.slice(0, 7);
      const deployed = commit ? `${code(commit)}, from before it broke` : "the live state";
      yield {
        severity: "note",
        title: "This change makes it render again",
        message: `It does not render on the target branch, so the change is compared with ${deployed}.`,
        fix: NO_FIX,
      };
    }
  },
};
