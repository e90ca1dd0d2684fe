import { matchesGlob } from "../../../model/argocd/glob.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const floatingRevision: Rule = {
  id: "floating-revision",
  severity: "warning",
  summary: "Production starts to follow a revision that moves",
  reason:
    "A version range, or a branch other than this one, deploys whatever is published next, with no pull request here.",
  fix: "Pin an exact chart version, a tag or a commit.",
  *check({ input, renders: { base, head }, circle }) {
    if (
      head?.status !== "rendered" ||
      !circle.config.production.some((pattern) => matchesGlob(pattern, input.environment))
    )
      return;
    const old = base?.status === "rendered" ? base.sources : [];
    for (const { follows, repoURL, targetRevision } of head.sources) {
      if (follows !== "floating" || (base && base.status !== "rendered")) continue;
      if (old.some((source) => source.follows === "floating" && source.repoURL === repoURL)) continue;
      yield {
        title: "Production follows a revision that can move",
        message: `${code(targetRevision || "HEAD")} can point to new code at any time, and Argo CD then deploys it with no pull request here.`,
      };
    }
  },
};
