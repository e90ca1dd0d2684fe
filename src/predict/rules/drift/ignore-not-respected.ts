import { hasSyncOption } from "../../../model/argocd/options.ts";
import { at, equal } from "../../../model/json.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";
import { pathsNamedBy, ruleCovers } from "../../argocd/ignore.ts";
import { ignoreSnippet } from "./ignore-rule.ts";

export const ignoreNotRespected: Rule = {
  id: "ignore-not-respected",
  severity: "warning",
  summary: "An ignore rule hides a field that every sync still overwrites",
  reason:
    "`ignoreDifferences` changes only the diff. Without `RespectIgnoreDifferences=true`, a sync applies Git's value all the same.",
  fix: "Add `RespectIgnoreDifferences=true` to the sync options.",
  *check({ application, input: { base }, head, changes, jq }) {
    const option = "RespectIgnoreDifferences=true";
    if (hasSyncOption(application, option)) return;
    const old = base && !hasSyncOption(base.object, option) ? base.object.spec.ignoreDifferences : [];
    for (const rule of application.spec.ignoreDifferences) {
      const isOld = old.some((other) => equal(rule, other));
      const candidates = isOld ? changes.flatMap(({ after }) => after ?? []) : head.targets;
      for (const resource of candidates.filter(({ ref }) => ruleCovers(rule, ref))) {
        const set = pathsNamedBy(rule, resource.object, jq).filter(
          (path) => at(resource.object, ...path) !== undefined,
        );
        if (!set.length) continue;
        yield {
          resource,
          key: JSON.stringify(set),
          severity: isOld ? "note" : "warning",
          title: "An ignored field is still overwritten",
          message: `${list(set.map((path) => field(resource, path)))} of ${named(resource)} is hidden from the diff, but each sync resets it to Git's value.`,
          snippet: ignoreSnippet(resource, undefined),
        };
      }
    }
  },
};
