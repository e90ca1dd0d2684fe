import type { Application } from "../../../model/argocd/application.ts";
import { sourcesOf } from "../../../model/argocd/application.ts";
import type { Source } from "../../../model/argocd/source.ts";
import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

function misplaced(application: Application | undefined): Source[] {
  return (application ? sourcesOf(application) : []).filter(
    ({ repoURL, chart }) => chart && repoURL.startsWith("oci://") && !repoURL.replace(/\/$/, "").endsWith(`/${chart}`),
  );
}

export const chartNameIgnored: Rule = {
  id: "chart-name-ignored",
  severity: "warning",
  summary: "A source has both an `oci://` address and a `chart`",
  reason:
    "With `oci://`, Argo CD pulls the address itself and ignores `chart`. The registry's refusal reads like a missing login.",
  fix: "Remove `oci://` from `repoURL`, or put the chart's name at its end.",
  *check({ input }) {
    const old = misplaced(input.base?.object).map(({ repoURL }) => repoURL);
    for (const { repoURL, chart = "" } of misplaced(input.head?.object)) {
      if (old.includes(repoURL)) continue;
      yield {
        key: chart,
        title: `Argo CD does not look for the chart ${code(chart)}`,
        message: `Its \`repoURL\` starts with \`oci://\` and does not end in that name, so Argo CD pulls that address itself, and ignores \`chart\`.`,
      };
    }
  },
};
