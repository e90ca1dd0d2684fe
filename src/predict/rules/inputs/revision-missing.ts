import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";

export const revisionMissing: Rule = {
  id: "revision-missing",
  severity: "error",
  traits: ["no-manifests"],
  summary: "A `targetRevision` does not exist",
  reason: "Argo CD cannot resolve the tag, branch or chart version, so the Application stops syncing.",
  fix: "Push the tag or publish the chart first, or name a revision that exists.",
  *check(context) {
    for (const { failure, certainty } of obstacles(context, "render")) {
      if (failure.cause !== "revision") continue;
      const message = `Argo CD cannot resolve the revision, so nothing syncs: ${failure.message}`;
      yield {
        severity: SEVERITY_OF[certainty],
        title: "The revision does not exist",
        message,
        location: failure.location,
        cause: message,
      };
    }
  },
};
