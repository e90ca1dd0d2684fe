import { dump } from "js-yaml";
import type { IgnoreDifferences } from "../../../model/argocd/application.ts";
import { hasSyncOption } from "../../../model/argocd/options.ts";
import { equal, type Path } from "../../../model/json.ts";
import { formatPath, startsWith } from "../../../model/path.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { field, named } from "../../analysis/words.ts";
import { pathsNamedBy, ruleCovers } from "../../argocd/ignore.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

/** The Application's ignore rules without the selectors that cover these fields. Those in `argocd-cm` are not its own. */
function narrowed({ application, jq }: RuleContext, resource: Manifest, hidden: Path[]): string | undefined {
  const rules = application.spec.ignoreDifferences;
  const kept = rules.map((rule) => {
    const spares = (selector: Partial<IgnoreDifferences>): boolean => {
      const paths = pathsNamedBy(
        { ...rule, jsonPointers: [], jqPathExpressions: [], ...selector },
        resource.object,
        jq,
      );
      return (
        !ruleCovers(rule, resource.ref) || !paths.some((prefix) => hidden.some((path) => startsWith(path, prefix)))
      );
    };
    const jsonPointers = rule.jsonPointers.filter((one) => spares({ jsonPointers: [one] }));
    return {
      ...rule,
      jsonPointers,
      jqPathExpressions: rule.jqPathExpressions.filter((one) => spares({ jqPathExpressions: [one] })),
    };
  });
  if (equal(kept, rules)) return undefined;
  const written = kept.map((rule) => Object.fromEntries(Object.entries(rule).filter(([, value]) => !equal(value, []))));
  return dump({
    spec: { ignoreDifferences: written.filter((rule) => Object.values(rule).some(Array.isArray)) },
  }).trimEnd();
}

export const ignoredChange: Rule = {
  id: "ignored-change",
  severity: "warning",
  summary: "`ignoreDifferences` hides this very change",
  reason: "An ignored field starts no sync, and with `RespectIgnoreDifferences=true` no sync applies it either.",
  fix: "Narrow the ignore rule to the fields that something else sets, or make the change in the cluster.",
  *check(context) {
    const { changes, merge, application } = context;
    const respects = hasSyncOption(application, "RespectIgnoreDifferences=true");
    for (const { manifest: resource, paths } of changes) {
      const row = merge.trace.comparison?.resources.find(({ manifest }) => manifest.key === resource.key);
      const hidden = paths.filter((path) =>
        row?.difference?.ignored.some((ignored) => startsWith(path, ignored) || startsWith(ignored, path)),
      );
      if (!hidden.length) continue;
      const isApplied = !respects && merge.done.some(({ manifest }) => manifest.key === resource.key);
      const consequence = isApplied
        ? "This sync applies it only because something else changed too."
        : respects
          ? "No sync applies it."
          : "It starts no sync, and stays unapplied until something else does.";
      yield {
        resource,
        field: formatPath(hidden[0] ?? [], resource.object),
        snippet: narrowed(context, resource, hidden),
        severity: isApplied ? "note" : "warning",
        title: `A change to ${named(resource)} is ignored`,
        message: `${list(hidden.map((path) => field(resource, path)))} of ${named(resource)} is under \`ignoreDifferences\`. ${consequence}`,
      };
    }
  },
};
