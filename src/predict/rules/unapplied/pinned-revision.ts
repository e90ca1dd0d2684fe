import { sourcesOf } from "../../../model/argocd/application.ts";
import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const pinnedRevision: Rule = {
  id: "pinned-revision",
  severity: "note",
  traits: ["may-change"],
  summary: "This merge does not deploy an Application whose files it changes",
  reason: "An Application that follows a tag, a commit or another branch sees the change only when that moves.",
  fix: "To deploy it there, move its `targetRevision`.",
  *check({ input, application, version }) {
    if (input.selection !== "pinned") return;
    const revisions = list([
      ...new Set(sourcesOf(application).map(({ targetRevision }) => code(targetRevision || "HEAD"))),
    ]);
    yield {
      title: "Not deployed by this merge",
      message: `It follows ${revisions}, not the target branch.${version.promotion ? " The change goes out on promotion." : ""}`,
      cause: revisions,
    };
  },
};
