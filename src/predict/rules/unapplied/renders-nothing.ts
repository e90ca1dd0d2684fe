import type { Rule } from "../../analysis/rule.ts";
export const rendersNothing: Rule = {
  id: "renders-nothing",
  severity: "warning",
  summary: "A new Application has no manifests",
  reason: "Argo CD shows an empty Application as synced and healthy, so nothing else says that it deploys nothing.",
  fix: "Check its `path`, `directory.recurse`, and the values that switch its templates on.",
  *check({ input, version, renders: { head } }) {
    if (
      input.base ||
      version.assumed ||
      version.unconfirmed ||
      head?.status !== "rendered" ||
      head.partial ||
      head.documents.length
    )
      return;
    yield {
      title: "A new Application deploys nothing",
      message: "Its sources render no manifest at all.",
    };
  },
};
